"""When a job should stop calling a server, and what its user should do then."""

import threading
from collections.abc import Callable
from contextlib import ExitStack

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.endpoint import Endpoint
from leaderboard.models.faults import Fault, Unreachable
from leaderboard.models.waiting import PATIENCE

FIRST_FAILURES = 3  # prompts that fail alike, with none answered, before the server itself is suspected
OUTAGE = 20  # calls in a row that failed, retries and all, before the server is taken to be down
_RESUME = "the same command then resumes"
_COME_BACK = f"try again later or lower {option('concurrency')}; {_RESUME}"
_ADDRESS = option("base_url")


class Watch:
    """It sees every call of one job. One bad prompt must not end the job, but a bad server should."""

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self._model, self._endpoint = model, endpoint
        self._answered = False
        self._first_failures: dict[str, int | None] = {}  # each prompt's status, until one is answered
        self._turn = threading.Lock()
        self._failed = self._unavailable = 0  # calls in a row

    def answered(self) -> None:
        self._answered, self._failed, self._unavailable = True, 0, 0

    def stop_if_hopeless(self, fault: Fault, retried: bool) -> None:
        """Some faults say by themselves that no other call will do better."""
        if fault.out_of_credit:
            cure = f"the quota is used up, so add credit; {_RESUME}"
        elif fault.daily_quota:
            cure = f"the day's quota is used up, so wait for the next day or raise it; {_RESUME}"
        elif fault.wait and fault.wait > PATIENCE and (fault.rate_limited or fault.temporary):
            cure = f"the server asks for a wait of {fault.wait / 60:,.0f} minutes; {_RESUME}"
        elif fault.bad_key or (fault.status == 403 and not self._answered):
            no_key = f"no key was sent, so name one with {option('api_key_env')}"
            cure = f"check the key in {self._endpoint.key_variable}" if self._endpoint.key else no_key
        elif fault.no_such_model and not self._answered:
            cure = "check the model's name against the server's list of models"
        elif fault.wrong_address and self._endpoint.api_version:
            cure = f"check {_ADDRESS}, with its deployment's name and its api-version"
        elif fault.wrong_address:
            cure = f"check {_ADDRESS}, which usually ends in /v1, and the model's name"
        elif isinstance(fault, Unreachable) and retried and not self._answered:
            cure = f"check {_ADDRESS}, and that the server is running"
        else:
            return
        raise self._error(fault, cure)

    def wait_for_turn(self, prompt: str, fault: Fault, turn: ExitStack, stop: threading.Event) -> bool:
        """Until the server has answered once, one failed call is followed up while the others wait.

        True where this call has the turn, which it keeps until `turn` is closed.
        """
        if not self._answered:
            self._first_failures[prompt] = fault.status
        while not self._answered and not stop.is_set():
            if self._turn.acquire(timeout=0.05):
                turn.callback(self._turn.release)
                return True
        return False

    def stop_if_all_fail(self, fault: Fault, probe: Callable[[], object]) -> None:
        """After a call has failed for good. `probe` makes the same call with a harmless prompt."""
        self._failed += 1
        self._unavailable += fault.unavailable
        if self._unavailable >= OUTAGE or (self._failed % OUTAGE == 0 and self._fails_alike(probe, fault)):
            self._unavailable = 0
            cure = _COME_BACK if fault.temporary else f"mend that; {_RESUME}"
            raise self._error(fault, f"{OUTAGE} calls in a row failed, so {cure}")
        if self._answered or list(self._first_failures.values()).count(fault.status) < FIRST_FAILURES:
            return
        self._first_failures.clear()
        if self._fails_alike(probe, fault) and not self._answered:
            raise self._error(fault, f"the first calls all failed like this, so {self._likely_cure(fault)}")

    def limit_error(self, fault: Fault) -> LeaderboardError:
        return self._error(fault, f"the rate limit has not lifted, so {_COME_BACK}")

    def _fails_alike(self, probe: Callable[[], object], fault: Fault) -> bool:
        try:
            probe()
        except Fault as again:
            return again.status == fault.status
        self._answered = True  # so the fault lies with those prompts, which may all be too long
        return False

    def _likely_cure(self, fault: Fault) -> str:
        said = f"{fault.parameter} {fault.detail}".lower().replace("-", "_").replace(" ", "_")
        extras = {
            name: "reasoning_effort" if name == "reasoning_effort" else "extra_body"
            for name in self._endpoint.fields
        }
        for name, keyword in extras.items():
            if name.lower() in said:
                return f"change or drop {option(keyword)}"
        if "api_version" in said:
            return f"check the api-version in {_ADDRESS}"
        if fault.status is None or fault.status >= 500 or fault.abandoned:
            return _COME_BACK
        suspects = "".join(f", {option(keyword)}" for keyword in dict.fromkeys(extras.values()))
        return f"check the model's name{suspects} and {_ADDRESS}, which usually ends in /v1"

    def _error(self, fault: Fault, cure: str) -> LeaderboardError:
        return LeaderboardError(f"{self._model} at {self._endpoint.url}: {fault}; {cure}")
