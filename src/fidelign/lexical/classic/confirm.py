"""Confirming pairs of words against a third corpus."""

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.classic.pairs import cooccur, places_of, words_at
from fidelign.lexical.corpus import Text
from fidelign.lexical.links import Links
from fidelign.lexical.ragged import Ids

_FEWEST = 3  # sentences with each word, below which the third corpus has no say


def confirmed_links(links: Links, source: Text, target: Text, third: tuple[Text, Text]) -> Links:
    """The links that the third corpus does not contradict."""
    own, other = places_of(links, source, target)
    words = words_at(source, own), words_at(target, other)
    return links.only(confirmed(words, source, target, third))


def confirmed(
    words: tuple[Ids, Ids], source: Text, target: Text, third: tuple[Text, Text]
) -> NDArray[np.bool_]:
    """Which of these pairs of words stand.

    Where the third corpus knows both words, they must meet there twice as often as by chance,
    which is one bit of mutual information, or else in half of the rarer word's sentences.
    """
    counted = cooccur(*third, 0.0)
    own, other = _numbers(source, third[0])[words[0]], _numbers(target, third[1])[words[1]]
    both = np.append(counted.pairs.counts, 0)[counted.pairs.find(own, other)]
    counts = np.append(counted.source, 0)[own], np.append(counted.target, 0)[other]
    rarer, by_chance = np.minimum(*counts), counts[0] * counts[1] / max(counted.total, 1)
    stands: NDArray[np.bool_] = (rarer < _FEWEST) | (both >= np.minimum(2 * by_chance, rarer / 2))
    return stands


def _numbers(text: Text, third: Text) -> Ids:
    """Each word's number in the third corpus, or -1."""
    numbers = {word: number for number, word in enumerate(third.words)}
    return np.array([numbers.get(word, -1) for word in text.words], np.int32)
