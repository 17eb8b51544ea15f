"""Names that sound alike in a script with capitals and in one without: Qingyang and 清扬."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from anyascii import anyascii

from fidelign.lexical.guesses import WordList

CHANCE = 0.5  # that a name is written as a word that sounds like it
_SAMPLE = 200_000  # characters of each side
_CASED = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏΆ-ֆḀ-ῼ]{2,}")
_IDEOGRAPHS = re.compile("[一-鿿]+")
# Hebrew and Arabic; the scripts of India; katakana; Hangul.
_CASELESS = re.compile(
    "[\u05b0-\u05ea\u0620-\u065f\u066e-\u06d3]+|[\u0900-\u0963\u0970-\u0dff]+|[ァ-ヺー]+|[가-힣]+"
)
# Consonants that scripts trade for one another share a class. Vowels and glides are dropped.
_CLASSES = str.maketrans("bfvgjqxcszdl", "pppkkkkkkktr", "aeiouhwy'`-")
_LEAST_SOUNDS, _MOST_SOUNDS = 3, 5


def sound_alikes(source: Sequence[str], target: Sequence[str]) -> WordList:
    """Names on either side, each with the words on the other that sound like it."""
    texts = [" ".join(side[:: sum(map(len, side)) // _SAMPLE + 1]) for side in (source, target)]
    entries = [*_matches(*texts), *((word, name) for name, word in _matches(*texts[::-1]))]
    return WordList(sorted(entries), CHANCE)


def _matches(cased: str, caseless: str) -> Iterator[tuple[str, str]]:
    runs, words = _IDEOGRAPHS.findall(caseless), set(_CASELESS.findall(caseless))
    if not (runs or words):
        return
    spelt = set(_CASED.findall(cased))
    names = {word.lower(): word for word in spelt if word.istitle() and word.lower() not in spelt}
    pieces = {run[at : at + 2] for run in runs for at in range(len(run))}
    for piece in pieces | {piece[0] for piece in pieces}:
        if name := names.get(_reading(piece[0]) + _reading(piece[1:])):
            yield name, piece

    by_sound = defaultdict(list)
    for name in names.values() if words else ():
        by_sound[_sounds(name)].append(name)
    for word in words:
        if len(sounds := _sounds(word)) >= _LEAST_SOUNDS:
            yield from ((name, word) for name in by_sound.get(sounds, ()))


@cache
def _reading(ideograph: str) -> str:
    return anyascii(ideograph).lower()


def _sounds(word: str) -> str:
    classes = anyascii(word).lower().translate(_CLASSES)
    return re.sub(r"(.)\1+", r"\1", classes)[:_MOST_SOUNDS]
