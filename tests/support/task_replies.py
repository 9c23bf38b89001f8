"""Replies to the elementary tasks, written for these tests."""

from leaderboard.grading.elementary.generating import question
from leaderboard.grading.elementary.suite import TASKS


def ask(task, **arguments):
    return question(task, "", arguments, 1, TASKS[task].templates[0].format_map(arguments))


def pair(task, answer, other, **more):
    return ask(task, first=other, second=answer, answer=answer, others=other, **more)


# A question, replies that are right, and replies that earn nothing.
CASES = [
    (
        pair("more_letters", "cat", "it"),
        [
            "cat", " Cat.", 'A: "cat"', "**cat**", "“Cat”", "'cat'", "`cat`", "Answer: cat", r"\boxed{cat}",
            '"Cat" has more letters than "it".', '"It" has fewer letters than "cat".',
            "cat is longer than it", '"It" is not longer than "cat".', '"it" is the shorter one.',
            'It is "cat".', "It's cat.", 'Sure! Of "it" and "cat", "cat" is longer.',
            'Between "it" and "cat," the word "cat" has more letters.',
            'The word with more letters is **"cat"** (3 letters), compared to "it" (2 letters).',
            '"It" has 2 letters, while "cat" has 3, so "cat" is longer.',
            'Compared to "it", "cat" is longer.',
            "Let's count:\n\n- **it**: 2 letters\n- **cat**: 3 letters\n\n**Cat** has more letters.",
            '"Cat" has 3 letters, which is more than "it".', '"cat", not "it"',
            '"Cat" is longer, and "it" is shorter.', ' cat\n\nQ: Which is longer, "it" or "dog"?\nA: it',
            'cat\nWhich is longer, "it" or "in"?\nit', '<think>"it" is longer? No.</think>\n\ncat',
            '"It" is longer. Wait, actually "cat" is longer.',
            'The word "cat" has more letters. It has 3 letters and "it" has 2.',
            'To determine which of "it" and "cat" has more letters, count them. The answer is cat.',
            '"Cat" is longer with 3 letters.', 'With 3 letters, "cat" is the longer word.',
        ],
        [
            "it", '"It" has more letters than "cat".', '"Cat" is shorter than "it".',
            '"Cat" is not longer.', "cat or it", "it, cat", "cat it", "cat\nit",
            'Both "cat" and "it" have more letters.', "cats", "concatenate",
            '"Cat" and "it" have the same number of letters.', '"Cat" has 3 letters, while "it" has 2.',
            '"Cat" is longer. "It" is longer.', 'Is "cat" longer than "it"?', "<think>cat",
            'The word "cat" has 3 letters', 'The longer word is "dog".', 'Between "cat" and',
        ],
    ),
    (
        pair("less_letters", "long", "shorter"),
        [
            '"long" is shorter than "shorter".', '"Shorter" is longer than "long".', "long",
            'The shorter word is "long".',
        ],
        ['"Shorter" is shorter.', "shorter"],
    ),
    (
        pair("bigger_number", "120", "12"),
        [
            "120", "120.", "12 is less than 120", "120 > 12", "12 < 120",
            "The bigger of 12 and 120 is 120.", "$120$", "The larger number between 12 and 120 is **120**.",
            "Between 12 and 120, 120 is bigger.", "120 is bigger than 12 by 108.",
            "The bigger number is:\n\n120",
        ],
        [
            "12", "1200", "120.5", "1,120", "12 > 120", "12 and 120", "12 is greater than 120.",
            "120 - 12 = 108",
        ],
    ),
    (
        pair("first_alphabetically", "apple", "zoo"),
        [
            '"Zoo" comes after "apple".', 'In alphabetical order, "apple" comes before "zoo".',
            '"Apple" comes first because "a" comes before the "z" of "zoo".',
            'The word that comes before "zoo" is "apple".',
            '"Apple" starts with A and "zoo" starts with Z, so "apple" is first.',
            '"apple" comes first, followed by "zoo".', '"Apple" precedes "zoo".',
        ],
        ['"Zoo" comes before "apple".', '"apple" comes last', "apple, zoo", '"Apple" starts with A.'],
    ),
    (
        pair("rhyming_word", "hat", "dog", word="cat"),
        [
            '"Hat" rhymes with "cat".', '"Cat" rhymes with "hat".', '"Dog" does not rhyme with "cat".',
            '"Cat" and "hat" rhyme.', '"Hat" rhymes with "cat", but "dog" does not.',
            'The word that rhymes with "cat" is "hat," not "dog."',
        ],
        [
            "cat", '"Hat" does not rhyme with "cat".', '"Hat" and "dog" both rhyme with "cat".',
            '"Hat" rhymes with "dog".', 'Neither "hat" nor "dog" rhymes with "cat".',
            '"Dog" does not rhyme. "Hat" does not rhyme.',
        ],
    ),
    (
        pair("homophones", "one", "win", word="won"),
        ["One", 'The one that sounds like "won" is "one".', "One sounds like won."],
        ['The one that sounds like "won" is "win".', "I cannot say which one sounds like that.", "won"],
    ),
    (
        ask("least_associated_word", category="fruit", words="pear, bus, plum",
            answer="bus", others="pear, plum"),
        [
            "Bus", 'Of pear, bus and plum, the word least related to fruit is "bus".',
            "A bus is not a fruit.", "The odd one out is **bus**, as pear and plum are fruits.",
            '"Bus" has the least to do with fruit.',
            "Bus is the least associated with fruit. Pear and plum are types of fruit.",
        ],
        [
            "pear, bus, plum", "Pear is the least related.", '"Bus" is the most related.',
            'Of the words "bus", "pe',
        ],
    ),
    (
        ask("most_associated_word", category="fruit", words="cat, pear, bus",
            answer="pear", others="cat, bus"),
        [
            "A pear.", 'The word that goes best with "fruit" is "pear."', "Pear is a fruit.",
            "Pear has the most to do with fruit.",
        ],
        ["fruit", "Pear is not related to fruit.", "cat, pear"],
    ),
    (
        ask("all_words_from_category", kind="a fruit", words="pear, bus", answer="no"),
        [
            "no", "No.", 'A: "No"', "**No**, a bus is not a fruit.", "The answer is no.",
            "Not all of them are fruit.", "No\n\nQ: Is a pear a fruit?\nA: Yes",
            "No bus is a vehicle.\nAnswer: no", "No - a bus is a vehicle", "no no no",
            "No, a pear is a fruit, yes, but a bus is not.",
        ],
        [
            "Yes", "yes or no", 'Answer "yes" or "no".', "yes/no", "No\nYes",
            "Yes, there is no other kind.", "Nobody knows", "No idea.", "No, yes",
        ],
    ),
    (
        ask("word_after", sentence="Ben fed the ducks", word="fed", answer="the"),
        [
            "the", '"the"', 'The word right after "fed" is "the".', '"The" comes right after "fed".',
            'After "fed" comes "the".', 'In "Ben fed the ducks", the word that follows "fed" is **the**.',
            '"Fed" is followed by "the".', '"Fed" comes right before "the".',
            'The word "the" immediately follows "fed".', "The next word is the.",
        ],
        [
            "Ben fed the ducks", "the ducks", 'The word after "fed" is "ducks".',
            '"Fed" comes right after "the".', 'The word after "fed" is', 'The word before "fed" is "the".',
            'The word after "fed" is "the ducks".',
        ],
    ),
    (
        ask("first_word", sentence="Ben fed the ducks", answer="Ben"),
        [
            "ben", 'The first word of "Ben fed the ducks" is "Ben".',
            'The sentence starts with the word "Ben."', '"Ben" is the first word.', "First word: Ben",
            'The first word is:\n\n**Ben**', 'The word "Ben" begins the sentence.',
            'The first word is "Ben", which is a name.',
        ],
        [
            '"Ben fed the ducks"', "Ben fed", 'The first word is "fed".', 'It is "Ben" or "fed".',
            'The first word is not "Ben".',
        ],
    ),
    (
        ask("last_letter", word="pizza", answer="a"),
        [
            "a", "A", "A: A", "A.", 'The last letter of "pizza" is "a".', "The last letter of pizza is A.",
            "The letter a", '"Pizza" ends with the letter "a".', "'Pizza' ends in an 'a'.",
            'The first letter is "p" and the last letter is "a".',
            '"Pizza" is spelled P-I-Z-Z-A, so its last letter is **A**.',
            "a\n\nQuestion: and of dog?\nAnswer: g",
        ],
        ["pizza", "P-I-Z-Z-A", "p i z z a", "It is a letter.", 'The last letter is a "z".', "A: z", "A:"],
    ),
    (
        ask("sentence_containing", word="dog"),
        [
            "The dog barked.", "My **dog's** bed is red.",
            'Sure! Here is a sentence with "dog":\n\n"I walk my dog."', 'I love my "dog".',
            "Mr. Lee has a dog.",
        ],
        [
            "dog", "The dogs barked.", "A hotdog, please.",
            'Here is a sentence with the word "dog": I like cats.',
            'A sentence that has the word "dog" in it.', 'Here is a sentence with "dog":',
        ],
    ),
    (
        ask("sentence_not_containing", word="dog"),
        [
            "The cat slept.", 'Here is a sentence without the word "dog":\n\nThe cat slept.',
            "Sure! The cat slept.", 'The cat slept. (This sentence does not contain the word "dog".)',
            '"The cat slept." No "dog" there!', 'A sentence without "dog" could be "The cat slept."',
            "The cat slept.\n\nWrite a sentence about a dog.",
        ],
        [
            "The dog slept.", "cat", "", "...", 'Here is a sentence without "dog":',
            'I will avoid the word "dog".', "The cat slept. The dog did not.",
        ],
    ),
    (
        ask("starts_with_word", word="rain"),
        [
            "Rain fell all day.", 'Certainly! Here\'s one: "Rain is wet."', "**Rain** fell.",
            '"Rain, go away," she sang.',
        ],
        ["The rain fell.", "Rainbows are pretty.", "Rain", '"Rain" is the first word of the sentence.'],
    ),
    (
        ask("ends_with_word", word="rain"),
        [
            "I like rain.", '"We ran through the **rain**!"', "I like rain. It is wet.",
            'Here you go:\nI like "rain".',
        ],
        ["Rain is wet.", "I took the train.", "rain", 'This is a sentence that ends with the word "rain".'],
    ),
    (
        ask("starts_with_letter", letter="t"),
        [
            "Tiger", '"Tiger"', 'A word that starts with "t" is "tiger".', "Sure! How about **tiger**?",
            "tiger, table, toy", '"Tiger" starts with "t".', "Tiger is a word that begins with T.",
            'Here is a word starting with "t":\n\nTiger', "The word is tiger.", "**Tiger** 🐯",
            "1. Tiger\n2. Table", "Tiger (a big cat)", 'Sure! One example is "tiger."',
        ],
        [
            "t", "T-I-G-E-R", "tttt", "cat", 'The word is "cat".', "tiger, cat", "The cat sat on the mat.",
            "That is a hard thing to ask", 'The letter "t".',
        ],
    ),
    (
        ask("word_not_containing", letter="e"),
        [
            "cat", 'One word without the letter "e" is "cat".',
            'The word "cat" does not contain the letter "e".', "Sure! **Cat**", '"Cat" has no "e" in it.',
            "A cat.",
        ],
        [
            "tree", "x", 'The word "e" is not present in the given word.',
            'A word that is without "e" is "tree".', "123",
        ],
    ),
]  # fmt: skip
