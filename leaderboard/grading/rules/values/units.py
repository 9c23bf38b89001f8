"""Units, read by Pint. It takes half a second to load, so that waits for the first unit to convert."""

import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

_ASKED = re.compile(
    r"\b(?:[Hh]ow many(?: more| total)?|[Ii]n|number of) ((?:square |cubic )?[A-Za-z/]{2,})\b"
)
_AFTER_A_NUMBER = re.compile(r"\d[ -]?([A-Za-z]{2,}|[gmsh])\b")
_NO_UNITS = ("a", "an", "in", "at", "as", "are", "am", "pm", "us")  # Pint knows them all


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    registry.define("dollar = [money]")
    registry.define("cent = dollar / 100")
    return registry


@lru_cache(maxsize=4096)
def read_unit(text: str) -> Any:
    """The unit that the whole text names, or None."""
    spelled = re.sub(r"(?:°|degrees?) ?(?=[CF])([CF])(?:elsius|ahrenheit)?\b", r"deg\1", text)
    try:
        return _registry().parse_units(re.sub("[{}]", "", spelled)) if text else None
    except Exception:  # Pint's parser has many ways to say that a text is no unit
        return None


def converted(value: Fraction, unit: Any, wanted: Any) -> Fraction | None:
    """The value in the wanted unit, to twelve digits. None if the two units measure different things."""
    registry = _registry()
    try:
        # Root units tell hertz from radians a second, which Pint would convert one for one.
        if registry.get_root_units(unit)[1] == registry.get_root_units(wanted)[1]:
            return Fraction(f"{registry.convert(float(value), unit, wanted):.12g}")
    except (ArithmeticError, TypeError, ValueError):  # too large for a float, or a logarithmic unit
        pass
    return None


def units_like(unit: Any, question: str) -> set[Any]:
    """The units of this kind that an answer may be in: the one that the question asks for, else all that it uses."""

    def alike(units: list[Any]) -> set[Any]:
        return {other for other in units if converted(Fraction(1), other, unit) is not None}

    return alike(asked_units(question)) or alike(_units(_AFTER_A_NUMBER.findall(question[-1500:])))


def asked_units(question: str) -> list[Any]:
    """The units in the question's last sentence that it asks for: "How many minutes ...?", "... in dollars?"."""
    return _units(_ASKED.findall(last_sentence(question)))


def last_sentence(question: str) -> str:
    return re.split(r"[.?!]\s+(?=\S)", question[-400:])[-1]


def _units(words: list[str]) -> list[Any]:
    return [unit for word in words if word not in _NO_UNITS and (unit := read_unit(word))]
