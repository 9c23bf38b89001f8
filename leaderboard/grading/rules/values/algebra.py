"""Whether two formulas are equivalent, asked of math-verify in a process of its own.

SymPy can work for ever on `9^{9^{9}}`, and math-verify's own time-out needs the main thread of a Unix
process. A separate process can be stopped from any thread, and is started only when a formula is met.
"""

import atexit
import json
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from leaderboard.errors import LeaderboardError
from leaderboard.grading.rules.values.comparison import DIFFERENT, NEAR_MISS, SAME, UNREAD, Comparison

_SECONDS = 5  # of the worker's time, for one comparison
_LONGEST = 1000  # characters
_OUTCOMES = {
    "same": SAME,
    "different": DIFFERENT,
    "rounded": Comparison(True, NEAR_MISS),
    "close": Comparison(False, NEAR_MISS),
    "unlike": Comparison(False, "The two formulas have other symbols, or are of different kinds."),
    "shifted": Comparison(False, "It differs only by a constant, which may be a matter of convention."),
    "unread": UNREAD,
    "": Comparison(False, "The two formulas were too large to compare."),
}


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        atexit.register(self._stop)

    def ask(self, given: str, gold: str) -> str:
        """The name of an outcome. It is empty if the worker ran out of time, and so ended itself."""
        with self._lock:
            outcome = ""
            try:
                outcome = self._exchange(json.dumps([given, gold]))
            finally:
                if not outcome:  # also after Ctrl-C, or the next question would get this one's answer
                    self._stop()
            return outcome

    def _exchange(self, line: str) -> str:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            script, pipe = Path(__file__).with_name("algebra_worker.py"), subprocess.PIPE
            command = [sys.executable, "-P", str(script), str(_SECONDS)]
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
            )
            if self._read() != "ready":
                raise LeaderboardError(
                    "math-verify did not load, so formulas cannot be compared; install it again"
                )
        print(line, file=self._process.stdin, flush=True)
        return self._read()

    def _read(self) -> str:
        assert self._process and self._process.stdout
        return self._process.stdout.readline().strip()

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


_WORKER = _Worker()


@lru_cache(maxsize=20_000)
def compare_formulas(given: str, gold: str) -> Comparison:
    """Whether two formulas in LaTeX are equivalent."""
    if given.replace(" ", "") == gold.replace(" ", ""):
        return SAME
    return _OUTCOMES[_WORKER.ask(given, gold) if max(len(given), len(gold)) <= _LONGEST else ""]
