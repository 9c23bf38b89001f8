"""The suite's vocabulary, model-written for this project.

Changing a list changes what a seed generates, and so what stored runs can be paired with.
"""

from typing import NamedTuple


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.strip().split(","))


# None of these is a word that a template, or the usual wording of an answer, relies on.
BASIC = _words("""
    afternoon air airport angry animal ant apple arm aunt autumn baby bag ball banana basket beach bed bicycle
    bird birthday blanket boat bottle box bread breakfast bridge brother bus butter cake candle car carrot
    castle cat chair cheese chicken chocolate city clock cloud coffee cold cup dance desk dinner dirty doctor
    dog doll door dream drink duck ear earth egg elephant empty engine evening eye family farm father finger
    fire fish floor flower forest fox friend frog funny game garden gate gift glass goat gold grass green
    guitar hair hammer hand happy hat hill holiday home honey horse hospital hungry ice idea ink insect island
    jacket jam job juice jump jungle kettle key king kitchen kite kitten knife ladder lake lamp leaf leg lemon
    library lion lunch map market milk mirror money monkey moon morning mother mountain music neck nest
    newspaper night nose nurse nut ocean office oil onion orange oven owl paper park party pen pencil piano
    picture pillow pocket potato queen quick quiet rabbit rain rainbow rice river road roof salt sandwich
    school sea shoe sister sky sleep snow soup spoon star street summer sun table tea teacher ticket tiger
    tomato tooth toy train tree ugly umbrella uncle uniform valley van vegetable village violin voice wall
    warm water weather wheel window winter wolf yard year yellow young zebra zoo
""")

LETTERS = "abcdefghijklmnopqrstuvwxyz"
# Only letters with which a child knows a word that starts, or ends.
FIRST_LETTERS = "abcdefghijklmnopqrstuvwyz"
LAST_LETTERS = "abcdefghiklmnoprstuwxyz"


class Category(NamedTuple):
    name: str
    kind: str  # one of them, with its article
    members: tuple[str, ...]


CATEGORIES = (
    Category(
        "animals", "an animal", _words("cat dog lion tiger rabbit monkey sheep goat zebra wolf frog pig")
    ),
    Category("fruit", "a fruit", _words("apple banana pear grape cherry peach plum lemon mango pineapple")),
    Category("vehicles", "a vehicle", _words("car bus truck van taxi train tractor bicycle ambulance tram")),
    Category(
        "clothes", "a piece of clothing", _words("shirt skirt coat dress jacket sweater sock scarf blouse")
    ),
    Category(
        "furniture", "a piece of furniture", _words("table chair sofa bed desk stool bench cupboard couch")
    ),
    Category(
        "musical instruments",
        "a musical instrument",
        _words("guitar violin drum flute trumpet harp cello clarinet banjo"),
    ),
)

# A line is one sound, and a bar parts its spellings. No two of the words are homophones.
RHYMES = tuple(
    tuple(_words(spelling) for spelling in line.split("|"))
    for line in """
        bite kite white | light night fight bright
        blue glue true | zoo too | shoe | chew grew
        bed red shed | head bread thread | said
        cake lake snake bake | break steak | ache
        rain train chain brain | plane lane cane
        gate late plate skate | wait bait | eight | great
        feet street sweet | heat seat neat
        boat coat goat | note vote wrote
        chair hair fair | care share square | bear wear
        snow grow slow | go | toe | though
        fly sky cry dry | pie tie | high | buy
        sun run fun | one none
        bone stone phone | loan moan | grown blown
        nail snail tail | whale sale scale
        green queen seen | bean clean mean
        bird third | heard
        tree bee three | tea pea | key
        day play stay | they | weigh
        school pool cool | rule
        nose rose hose | goes | grows knows
        cat hat flat mat
        king ring sing wing
        ball wall tall small | crawl
        clock rock sock block
        book cook look hook
        hand sand band land
        jump bump lump pump
        dish fish wish
    """.strip().splitlines()
)

# Two words that sound the same, then one that only looks like them.
HOMOPHONES = tuple(
    _words(triple)
    for triple in _phrases("""
        sea see set, sun son sin, night knight knit, flower flour floor, hair hare hire, meat meet melt,
        tail tale tall, week weak walk, road rode rod, sail sale seal, mail male mile, pair pear peer,
        blue blew blow, one won win, ate eight art, hour our oak, new knew now, nose knows news,
        peace piece pace, plain plane plan, rain reign ruin, wait weight wheat, wood would wild,
        hole whole while, deer dear door, buy by bay, cell sell sill, break brake brick, fair fare fire,
        heel heal hill, hear here her, made maid mad, steal steel still, stair stare star, toe tow top,
        waist waste west, weather whether winter, sent cent send, flea flee fly, groan grown green,
        not knot net, pail pale pile, some sum same, threw through throw, way weigh why, high hi hay,
        guest guessed gust, bare bear bar
    """)
)

# Any subject, action and ending make a sentence.
SUBJECTS = _phrases("""
    Anna, Ben, Clara, David, Emma, Grandma, Hassan, Julia, Kenji, Lucy, Maria, Omar, Peter, Rosa, Sam, We,
    They, She, Somebody, Everyone, My sister, Our teacher, The farmer, His uncle, Her cousin, Two boys,
    Those girls, Your friend, That old man, Some children
""")
ACTIONS = _phrases("""
    baked fresh bread, painted the fence, found a shiny coin, washed the dishes, read a funny book,
    kicked the ball, planted some flowers, opened the window, drank warm milk, fed the ducks,
    lost an umbrella, climbed a steep hill, sang happy songs, bought new shoes, cleaned the kitchen,
    drew a green dragon, picked ripe apples, missed the bus, carried heavy boxes, built a sandcastle,
    cooked tomato soup, watched the clouds, fixed an old clock, played with puppies, walked to school,
    swam across the lake, ate three pancakes, visited the museum, folded clean towels, caught a big fish
""")
ENDINGS = ("yesterday", "today", "again", "on Monday", "this morning", "at noon", "in spring", "on Friday")
