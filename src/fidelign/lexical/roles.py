"""Which of a text's words are function words, and which are no words at all."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from fidelign.lexical.corpus import Text, fold
from fidelign.lexical.ragged import Ids
from fidelign.text.function_words import FUNCTION_WORDS, covering_language

Mask = NDArray[np.bool_]

_HIRAGANA = re.compile("[ぁ-ゟ]+")  # particles and endings
_COMMON, _LEAST, _SHORT = 0.004, 20, 3  # a share of the text; occurrences; letters


class Roles(NamedTuple):
    """The language, if it has a list, and a mask over the words for each role."""

    language: str | None
    function: Mask
    cues: Mask
    joiners: Mask
    marks: Mask  # punctuation


def find_roles(text: Text, stoplist: Collection[str] | None = None) -> Roles:
    """By the stoplist, or else the language's list, or else short words that are very common."""
    counts = text.counts()
    language = covering_language(dict(zip(text.words, counts.tolist(), strict=True)))
    numbers = {word: number for number, word in enumerate(text.words)}

    def mask(words: Collection[str]) -> Mask:
        """A text may be typed without accents."""
        found = (numbers.get(word, numbers.get(_unaccented(word), -1)) for word in words)
        return np.isin(np.arange(len(numbers)), list(found))

    cues, joiners, function = map(mask, FUNCTION_WORDS[language] if language else ((), (), ()))
    if stoplist is not None:
        function = mask([fold(word) for word in stoplist])
    elif language == "ja":
        function |= mask(list(filter(_HIRAGANA.fullmatch, text.words)))
    elif language is None:
        function = _are_short(text) & (counts >= max(_LEAST, _COMMON * counts.sum()))
    marks = np.array([not any(map(str.isalnum, word)) for word in text.words], bool)
    return Roles(language, function & ~marks, cues, joiners & function, marks)


def with_evidence(text: Text, own: Roles, other: Roles, words: Ids, partners: Ids) -> Roles:
    """Correct the function words, given the two words of every link.

    With no list, they are mostly linked to function words, or are common and mostly not linked.
    A list gains only short, common words of the first kind, since it may be a near language's.
    """
    counts = text.counts()
    linked = np.bincount(words, minlength=len(counts))
    content = np.bincount(words, ~(other.function | other.marks)[partners], len(counts))
    common = counts >= max(_LEAST, _COMMON / 4 * counts.sum())
    function = (linked >= 3) & (content < 0.3 * linked)
    if own.language:
        function = own.function | (function & common & _are_short(text))
    else:
        function |= common & (content < 0.4 * counts)
    return own._replace(function=function & np.array(list(map(has_letter, text.words)), bool))


def has_letter(word: str) -> bool:
    """Whether this is more than a number or a mark."""
    return any(map(str.isalpha, word))


def _are_short(text: Text) -> Mask:
    return np.array([len(word) <= _SHORT and word.isalpha() for word in text.words], bool)


def _unaccented(word: str) -> str:
    return anyascii(word) if max(word, default="") < "\u0250" else word
