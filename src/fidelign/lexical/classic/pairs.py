"""Pairs of words with scores, and the counting and linking that the methods share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.classic import kernels
from fidelign.lexical.corpus import Text
from fidelign.lexical.links import Links
from fidelign.lexical.ragged import Ids, Places, Ragged, offsets

Floats = NDArray[np.float64]
_LONGEST = 1000  # words. That two words share a longer sentence says nothing about them


class WordPairs(NamedTuple):
    """Sorted by source word and then by target word."""

    source: Ids
    target: Ids
    scores: Floats
    counts: Places

    def only(self, kept: NDArray[np.bool_]) -> "WordPairs":
        """Some of them."""
        return WordPairs(self.source[kept], self.target[kept], self.scores[kept], self.counts[kept])

    def find(self, source: Ids, target: Ids) -> Places:
        """Where each of these pairs is, or -1."""
        own, wanted = _keys(self.source, self.target), _keys(source, target)
        at = np.searchsorted(own, wanted)
        return np.where(np.append(own, -1)[at] == wanted, at, -1)

    def rows(self, words: int) -> Ragged:
        """Each source word's target words."""
        return Ragged(self.target, offsets(np.bincount(self.source, minlength=words)))


class Cooccurrence(NamedTuple):
    """In how many sentence pairs two words meet, each word occurs, and any word does."""

    pairs: WordPairs  # scored by Dice's coefficient
    source: Places
    target: Places
    total: int


def occurrences(words: Ids, size: int) -> Ragged:
    """Each word's places in a text. A word of -1 has none."""
    order = np.argsort(words, kind="stable").astype(np.int32)
    return Ragged(order, offsets(np.bincount(words + 1, minlength=size + 1))[1:])


def count_near(
    places: Ragged, windows: tuple[Places, Places], words: Ids, counts: Places, least: float
) -> WordPairs:
    """In how many of a word's windows on the other text each of that text's ``words`` occurs.

    The score is Dice's coefficient, and pairs that score under ``least`` are left out.
    """
    source, target, both = kernels.count_partners(places, *windows, words, counts, least)
    dice = 2 * both / (np.diff(places.starts)[source] + counts[target])
    return WordPairs(source, target, dice, both.astype(np.int64))


def cooccur(source: Text, target: Text, least: float) -> Cooccurrence:
    """Count over the pairs with words on both sides. A word counts once in a sentence."""
    sides = source.sentences(), target.sentences()
    sizes = np.array([np.diff(side.starts) for side in sides])
    used = (sizes.min(0) > 0) & (sizes.max(0) <= _LONGEST)
    own, other = (
        kernels.without_repeats(side, used, len(text.words))
        for side, text in zip(sides, (source, target), strict=True)
    )
    places = occurrences(own, len(source.words))
    counts = np.bincount(other[other >= 0], minlength=len(target.words))
    windows = sides[1].starts[:-1].repeat(sizes[0]), sides[1].starts[1:].repeat(sizes[0])
    pairs = count_near(places, windows, other, counts, least)
    return Cooccurrence(pairs, np.diff(places.starts), counts, int(used.sum()))


def near_best(pairs: WordPairs, share: float) -> NDArray[np.bool_]:
    """The pairs that score at least this share of the best of each of their two words."""
    kept = np.ones(len(pairs.scores), bool)
    for words in pairs.source, pairs.target:
        best = np.zeros(words.max(initial=0) + 1)
        np.maximum.at(best, words, pairs.scores)
        kept &= pairs.scores >= share * best[words]
    return kept


def compete(pairs: WordPairs, source: Text, target: Text) -> Links:
    """In each sentence pair the best score is linked first, and its words' rivals are deleted."""
    rows = pairs.rows(len(source.words))
    partners = kernels.compete(source.sentences(), target.sentences(), rows, pairs.scores)
    own = np.flatnonzero(partners >= 0)
    return links_at(own, partners[own], source, target)


def links_at(own: Places, other: Places, source: Text, target: Text) -> Links:
    """Links from places in the two whole texts, the source's in order."""
    starts = np.searchsorted(own, source.written.starts)
    sizes = np.diff(starts)
    return Links(
        (own - source.written.starts[:-1].repeat(sizes)).astype(np.int32),
        (other - target.written.starts[:-1].repeat(sizes)).astype(np.int32),
        starts,
    )


def places_of(links: Links, source: Text, target: Text) -> tuple[Places, Places]:
    """Each link's places in the two whole texts."""
    pairs = links.pairs()
    return source.written.starts[pairs] + links.source, target.written.starts[pairs] + links.target


def words_at(text: Text, places: Places) -> Ids:
    """The words at some places in a whole text."""
    return text.word_of[text.written.values[places]]


def _keys(source: Ids, target: Ids) -> Places:
    return source.astype(np.int64) << 32 | target
