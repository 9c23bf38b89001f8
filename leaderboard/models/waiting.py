"""How long to wait before calling a server again."""

import random
import threading
import time

FIRST_WAIT = 0.5  # seconds, doubled at each retry
LONGEST_WAIT = 60.0
# A rate limit is given up on after this many seconds, or this many pauses, in which no call was answered.
PATIENCE, MOST_PAUSES = 15 * 60.0, 100


def backoff(tries: int) -> float:
    """The wait where the server names none."""
    return min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** min(tries, 20) * random.uniform(0.75, 1))


class RateLimit:
    """The limit is on the account, so one refusal pauses every call."""

    def __init__(self) -> None:
        self.waited = 0.0  # seconds, in all
        self._until = self._since = 0.0
        self._pauses = 0
        self._lock = threading.Lock()

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._until - time.monotonic())

    def pause(self, asked: float | None) -> bool:
        """Note a refusal, with the wait that the server asked for. False where it is time to give up."""
        with self._lock:
            now = time.monotonic()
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
            if stop.wait(left):
                return False
        return True
