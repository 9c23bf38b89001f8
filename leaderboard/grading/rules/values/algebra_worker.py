"""The process behind `algebra.py`: a pair of formulas on each line in, the name of an outcome on each line out."""

import faulthandler
import json
import sys
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy
from latex2sympy2_extended.math_normalization import NormalizationConfig
from math_verify import verify

# Units are already gone, and the parser would take the variables of `2m` and `3h` for more.
_NORMALISING = NormalizationConfig(basic_latex=True, units=False, malformed_operators=True, nits=True)
_CONVERTING = ConversionConfig(lowercase_symbols=False)


def _parsed(latex: str) -> Any:
    formula = latex2sympy(latex, normalization_config=_NORMALISING, conversion_config=_CONVERTING)
    # math-verify would compare the symbols' names without their case.
    names = {symbol: sympy.Symbol(f"s{symbol.name.encode().hex()}") for symbol in formula.free_symbols}
    with sympy.evaluate(False):
        return formula.xreplace(names)


def _outcome(given: Any, gold: Any) -> str:
    """Formulas are surely different only if they have the same symbols, and other values at two test points."""
    are_alike = all(isinstance(each, sympy.Expr) and not each.is_Matrix for each in (given, gold))
    distance, is_shifted = None, False
    if are_alike and given.free_symbols == gold.free_symbols:
        (a, b), (c, d) = ((_at(given, start), _at(gold, start)) for start in (0.37, 1.13))
        distance = max(_distance(a, b), _distance(c, d))
        is_shifted = bool(gold.free_symbols) and min(_distance(a - b, c - d), _distance(a * d, b * c)) < 1e-9
    if distance is None or distance < 1e-12:
        return "same" if verify(gold, given, allow_set_relation_comp=True, timeout_seconds=None) else "unlike"
    if distance < 0.1 and (given.has(sympy.Float) or gold.has(sympy.Float)):
        return "rounded" if distance < (0.005 if gold.has(sympy.Float) else 5e-6) else "close"
    return (
        "shifted" if is_shifted else "different" if distance > 0 else "unlike"
    )  # infinities have no distance


def _at(formula: Any, start: float) -> complex:
    symbols = sorted(formula.free_symbols, key=str)
    return complex(sympy.N(formula, 30, subs={symbol: start + 0.29 * n for n, symbol in enumerate(symbols)}))


def _distance(one: complex, other: complex) -> float:
    return abs(one - other) / (max(abs(one), abs(other)) or 1)


def _compare(given: str, gold: str) -> str:
    try:
        return _outcome(_parsed(given), _parsed(gold))
    except Exception:  # SymPy and its parser have many ways to say that something is no formula or no number
        return "unread"


def main(seconds: float) -> None:
    _compare("x+x", "2x")  # the first comparison loads much of SymPy
    print("ready", flush=True)
    for line in sys.stdin:
        # This watchdog needs neither signals nor the interpreter's lock, so no computation can hold it off.
        faulthandler.dump_traceback_later(seconds, exit=True)
        outcome = _compare(*json.loads(line))
        faulthandler.cancel_dump_traceback_later()
        print(outcome, flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]))
