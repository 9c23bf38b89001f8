"""How long to wait before calling a server again."""

import random
import threading
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

FIRST_WAIT = 0.5  # seconds, doubled at each retry
LONGEST_WAIT = 60.0
# A rate limit is given up on after this many seconds, or this many pauses, in which no call was answered.
PATIENCE, MOST_PAUSES = 15 * 60.0, 100


class Clock:
    """The time that waits are measured in. Tests pass one that does not really wait."""

    def now(self) -> float:
        return time.monotonic()

    def wait(self, seconds: float, stop: threading.Event) -> bool:
        """Wait that long. False where the job was stopped meanwhile."""
        return not stop.wait(seconds)


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a reply's headers ask us to wait, else 0."""
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        value = headers["retry-after"]
        return parsedate_to_datetime(value).timestamp() - time.time() if "," in value else float(value)
    except (KeyError, ValueError):
        return 0.0


def backoff(tries: int) -> float:
    """The wait where the server names none."""
    return min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** min(tries, 20) * random.uniform(0.75, 1))


class RateLimit:
    """The pause that a refusal begins. It holds every call, because the limit is on the account."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.waited = 0.0  # seconds, in all
        self._until = self._since = 0.0
        self._pauses = 0
        self._lock = threading.Lock()

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._until - self._clock.now())

    def pause(self, asked: float | None) -> bool:
        """Note a refusal, with the wait that the server asked for. False where it is time to give up."""
        with self._lock:
            now = self._clock.now()
            if not self._pauses:
                self._since = now
            if now >= self._until or not self._pauses:  # calls that were refused together make one pause
                self._pauses += 1
            until = max(self._until, now + (asked or backoff(self._pauses - 1)))
            if until - self._since > PATIENCE or self._pauses > MOST_PAUSES:
                return False
            self.waited += until - max(now, self._until)
            self._until = until
            return True

    def lifted(self) -> None:
        self._pauses = 0

    def sit_out(self, stop: threading.Event) -> bool:
        """Wait until calls may be made. False where the job was stopped meanwhile."""
        while left := self.seconds_left:  # another refusal may lengthen the pause
            if not self._clock.wait(left, stop):
                return False
        return True
