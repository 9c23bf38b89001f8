"""The English words that the rules know."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(text: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * index for index, word in enumerate(text.split())}


CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    0,
) | _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth",
    1,
) | _numbered("twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth", 20, 10)
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
ROMAN = _numbered("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx", 1)
MONTHS = (
    _numbered("january february march april may june july august september october november december", 1)
    | _numbered("jan feb mar apr may jun jul aug sep oct nov dec", 1)
    | {"sept": 9}
)

_SAME = (
    "and &, percent % pct, degree ° deg, saint st, mount mt, doctor dr, junior jr, versus vs, bc bce, ad ce, "
    "kilometre km kilometer kilometers, centimetre cm centimeter centimeters, metre meter meters, "
    "millimetre mm millimeter millimeters, kilogram kg kilo kilos, milligram mg, litre liter liters, "
    "millilitre ml milliliter milliliters, foot ft feet, pound lb lbs, hour hr hrs, minute min mins, "
    "hertz hz, grey gray, centre center, colour color, sulphur sulfur, tooth teeth, mouse mice, "
    "child children, woman women, man men, leaf leaves, gas gases, television tv, "
    "under beneath below underneath, limited ltd, 0.5 half ½, 0.25 ¼, 0.75 ¾"
)
SYNONYMS = {word: group.split()[0] for group in _SAME.split(", ") for word in group.split()[1:]}

ARTICLES = word_set("a an the")
FUNCTION_WORDS = ARTICLES | word_set(
    "of in on at to for by from with as and & or is are was were be been being it its his her their they he "
    "she that this which who has have had into during"
)
APPROXIMATELY = word_set("about around approximately approx roughly nearly circa c ca some almost over")
TITLES = word_set(
    "sir dame dr doctor mr mrs ms lord lady president king queen general captain professor justice judge "
    "reverend rev jr sr mbe obe cbe"
)
# Words that say what kind of thing a name is: "the Nile" is the Nile River.
KINDS = word_set(
    "river lake mount mt mountain mountains ocean desert island islands family dynasty empire company "
    "corporation inc ltd language planet king queen emperor pope band singer actor actress author writer "
    "university class genus phylum project continent city town state country region kingdom novel film song album"
)
COUNTRY_NAMES = [
    ("United States", "United States of America", "USA", "U.S.A."),
    ("United Kingdom", "UK", "U.K.", "Great Britain"),
    ("Soviet Union", "USSR"),
]
ASKS_FOR_ORDER = re.compile(
    r"\b(?:order|sort|rank|arrange|sequence|respectively|for each|left to)", re.IGNORECASE
)
# In such a question, two ways of writing one thing may be a right answer and a wrong one.
ASKS_FOR_FORM = re.compile(
    r"\b(?:simplify|simplest|factori[sz]e|(?<![a-z] )(?:factor|expand|reduce|convert|rewrite|spell)\b|rationali[sz]e"
    r"|(?:in|as) (?:an? |the |its )?(?:\w+ )?(?:form|fraction|decimal|words|digits|mixed number)\b|lowest terms"
    r"|notation|numeral|significant (?:fig|dig)|decimal place|(?:upper|lower|title|camel|snake)[ -]?case|capitali[sz]"
    r"|capital letter|spelling|the letters|backwards|punctuat|which article|plural|singular\b|exactly as)",
    re.IGNORECASE,
)
