"""Words whose form depends on the next word's first letter, as in l'image and an image.

The language model knows this only for the pairs of words that it has seen.
"""

import re

_RULES = {
    language: [(re.compile(following), forms) for following, forms in rules]
    for language, rules in {
        "en": [
            (r"(?!eu|on[ec]|and$|[aio][nrsft]$)[aeio][a-z]", {"a": "an"}),
            (r"[bcdfgj-npqrstvwyz](?=[a-z]*[aeiou])[a-z]{2}", {"an": "a"}),
        ],
        "fr": [
            (
                r"(?!(?:onze|oui|ou|et)$)[aâeéèêiîoôuœ]\w|[ay]$",
                {"la": "l'", "que": "qu'"} | {f"{letter}e": f"{letter}'" for letter in "djlmnst"},
            ),
            (r"[bcçdfgj-npqrstvwz]\w\w", {"qu'": "que"} | {f"{c}'": f"{c}e" for c in "djlmnst"}),
        ],
    }.items()
}


def before(word: str, following: str, language: str) -> str:
    """The form of a word in lower case. Letters of doubtful sound, such as h, change nothing.

    >>> before("le", "image", "fr"), before("n'", "peut", "fr"), before("a", "eel", "en")
    ("l'", 'ne', 'an')
    """
    for pattern, forms in _RULES.get(language, ()):
        if word in forms and pattern.match(following):
            return forms[word]
    return word
