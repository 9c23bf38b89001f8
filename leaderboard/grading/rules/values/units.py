"""The units that the rules can convert. Any other word after a number is compared as a word."""

import re
from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    measures: str
    size: Fraction


# For each thing measured: a unit's size, then its names.
_TABLE = {
    "length": "1e-9 nm nanometre nanometer; 1e-3 mm millimetre millimeter; 1e-2 cm centimetre centimeter; "
    "1 m metre meter; 1000 km kilometre kilometer; 0.0254 in inch inches; 0.3048 ft foot feet; "
    "0.9144 yd yard; 1609.344 mi mile",
    "mass": "1e-6 μg mcg microgram; 1e-3 mg milligram; 1 g gram; 1000 kg kilogram kilo; 1e6 tonne; "
    "453.59237 lb lbs pound; 28.349523125 oz ounce",
    "time": "1e-3 ms millisecond; 1 s sec second; 60 min minute; 3600 h hr hour; 86400 day; 604800 week",
    "calendar time": "1 month; 12 yr year; 120 decade; 1200 century centuries",
    "volume": "1e-3 ml mL millilitre milliliter; 1 l L litre liter",
    "speed": "1 m/s; 5/18 km/h kph; 0.44704 mph",
    "energy": "1 J joule; 1000 kJ kilojoule; 1e6 MJ",
    "power": "1 W watt; 1000 kW kilowatt; 1e6 MW megawatt",
    "force": "1 N newton; 1000 kN",
    "frequency": "1 Hz hertz; 1000 kHz; 1e6 MHz; 1e9 GHz",
    "pressure": "1 Pa pascal; 1000 kPa; 1e6 MPa; 101325 atm",
    "voltage": "1e-3 mV; 1 V volt; 1000 kV",
    "current": "1e-3 mA; 1 A amp ampere",
    "amount": "1e-3 mmol; 1 mol mole",
    "dollars": "1 dollar usd; 0.01 cent",
    "degrees": "1 ° deg degree",
    "Celsius": "1 °C C celsius",
    "Fahrenheit": "1 °F F fahrenheit",
    "kelvin": "1 K kelvin",
}
_UNITS = {
    name: Unit(measures, Fraction(entry.split()[0]))
    for measures, entries in _TABLE.items()
    for entry in entries.split("; ")
    for name in entry.split()[1:]
}
_ASKED = re.compile(r"\b(?:[Hh]ow many(?: more| total)?|[Ii]n|number of) ([a-z]{2,})\b")


def asked_unit(question: str) -> Unit | None:
    """The unit that the question's last sentence asks for: "How many minutes ...?", "... in dollars?"."""
    last = re.split(r"[.?!]\s+(?=\S)", question[-400:])[-1]
    named = [known_unit(word) for word in _ASKED.findall(last) if word != "in"]
    return next(filter(None, named), None)


def known_unit(name: str) -> Unit | None:
    """Look up a unit by its name or symbol.

    Case tells symbols apart (`mm`, `MW`), and means nothing in a word.
    """
    word = name.lower() if len(name) > 2 else name
    return (
        _UNITS.get(name)
        or _UNITS.get(word)
        or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)
    )
