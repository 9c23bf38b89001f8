"""The process behind `algebra.py`: a pair of formulas on each line in, the name of an outcome on each line out."""

import faulthandler
import json
import sys
from dataclasses import replace
from typing import Any

import sympy
from math_verify import LatexExtractionConfig, parse, verify

# Units are already gone, and math-verify would take the variables of `2m` and `3h` for more.
_CONFIG = LatexExtractionConfig(
    normalization_config=replace(LatexExtractionConfig().normalization_config, units=False)
)


def _parsed(latex: str) -> Any:
    found = parse(f"${latex}$", [_CONFIG], "no_fallback", "first_match", parsing_timeout=None)
    return found[0] if found else None


def _equal(given: Any, gold: Any) -> bool:
    return bool(verify(gold, given, allow_set_relation_comp=True, timeout_seconds=None))


def _ratio(given: Any, gold: Any) -> complex | None:
    try:
        return complex(sympy.N(given / gold, 30))
    except Exception:  # SymPy has many ways to say that something is not a number
        return None


def _parts(formula: Any) -> set[str]:
    is_collection = isinstance(formula, sympy.Tuple | sympy.FiniteSet)
    return set(map(str, formula.args)) if is_collection else set()


def _solutions(formula: Any) -> Any:
    """The set that several inequalities describe, such as `x < 2, x > 3`. Anything else stays as it is."""
    parts = formula.args if isinstance(formula, sympy.FiniteSet) else ()
    if not parts or not all(part.is_Relational and not part.is_Equality for part in parts):
        return formula
    try:
        sets = [part.as_set() for part in parts]
    except Exception:  # several variables, or an inequality that SymPy cannot solve
        return formula
    either = sympy.Union(*sets)
    return sympy.Intersection(*sets) if either == sympy.Reals else either


def _outcome(given: Any, gold: Any) -> str:
    if given is None or gold is None:
        return "unread"
    given, gold = _solutions(given), _solutions(gold)
    ratio = _ratio(given, gold)
    distance = abs(ratio - 1) if ratio is not None else 0
    # math-verify rounds to six decimal places, which makes all very small numbers equal.
    if not distance > 1e-4 and _equal(given, gold):
        return "same"
    if 0 < distance < 0.01 and (given.has(sympy.Float) or gold.has(sympy.Float)):
        return "close"
    return "reordered" if _parts(gold) and _parts(gold) == _parts(given) else "different"


def main(seconds: float) -> None:
    _outcome(_parsed("x+x"), _parsed("2x"))  # the first comparison loads much of SymPy
    print("ready", flush=True)
    for line in sys.stdin:
        # This watchdog needs neither signals nor the interpreter's lock, so no computation can hold it off.
        faulthandler.dump_traceback_later(seconds, exit=True)
        outcome = _outcome(*map(_parsed, json.loads(line)))
        faulthandler.cancel_dump_traceback_later()
        print(outcome, flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]))
