"""Kay and Röscheisen (1993), "Text-translation alignment". Lengths play no part.

Each pass draws an envelope of sentences that may align, finds the pairs of words that are spread
alike within it, and makes anchors of the sentences that those pairs join. The anchors narrow the
next envelope. When a pass adds none, the thresholds are lowered, until there are none lower.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from fidelign.lexical import lexicon
from fidelign.lexical.guesses import KnownWords, guess_translations
from fidelign.lexical.kernels import MARK
from fidelign.lexical.ragged import Ids, Places, expand
from fidelign.lexical.stems import find_stems
from fidelign.sentences import lattice, stretches
from fidelign.sentences.band import around, guide
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.classic import gale_church, kernels
from fidelign.sentences.lattice import Path


class Thresholds(NamedTuple):
    """What a pair of words needs to be believed, and a pair of sentences to be an anchor."""

    similarity: float
    occurrences: int
    support: int  # pairs of words


# These were chosen on the development sets.
LEVELS = (
    Thresholds(0.8, 4, 3),
    Thresholds(0.7, 3, 3),
    Thresholds(0.6, 3, 2),
    Thresholds(0.5, 2, 2),
    Thresholds(0.5, 2, 1),
)
_COMMON = 1.0  # a word that an envelope holds this often by chance says nothing
_WIDEST = 200  # sentences on either side of the diagonal. It keeps the cost linear
_SUPPORT, _ANCHOR = 1.5, 4.0  # nats, for a bead that holds one
_RADIUS = 30


def envelope(anchors: Places, rows: int) -> Places:
    """For each source sentence, the first and the end target sentence that it may align with.

    It is narrow at the anchors, and halfway between two its width is about twice the root of their
    distance. It never passes an anchor, so anchors cannot cross.
    """
    sentences = np.arange(rows)
    after = np.searchsorted(anchors[:, 0], sentences).clip(1, len(anchors) - 1)
    (top, left), (bottom, right) = anchors[after - 1].T, anchors[after].T
    share = ((sentences - top) / np.maximum(bottom - top, 1)).clip(0, 1)
    reach = np.minimum(2 * np.sqrt((bottom - top) * share * (1 - share)), _WIDEST)
    edges = np.rint(left + share * (right - left) + [-reach, reach]).clip(left, right)
    first = np.minimum.accumulate(edges[0, ::-1])[::-1]
    return np.column_stack([first, np.maximum.accumulate(edges[1]) + 1]).astype(np.int64)


class KayRoescheisen:
    """The word pairs are found in all the documents together. A word is a stem."""

    def __init__(self, bitext: Bitext, dictionaries: Sequence[KnownWords] = ()) -> None:
        self._bitext = bitext
        self._stems = stems = find_stems(bitext.source.sentences, bitext.target.sentences)
        self._source, self._target = (
            lexicon.index(bags, len(stems.kinds)).postings for bags in stems[:2]
        )
        self._listed = np.empty((0, 2), np.int64)
        if dictionaries:
            partners = guess_translations(stems, dictionaries).partners
            listed = np.nonzero((partners >= 0) & (stems.kinds != MARK)[:, None])
            self._listed = np.column_stack([listed[0], partners[listed]])

        rectangles = [each for pair in range(len(bitext)) for each in self._rectangles(pair)]
        ends = [each - [[0], [1]] for each in rectangles if not stretches.is_empty(each)]
        self.anchors = np.vstack(ends or [np.zeros((2, 2), np.int64)])  # pairs of sentences
        self._found = self.anchors[:0]
        for level in LEVELS:
            while self._add_anchors(level):
                pass

    def align(self, pair: int) -> Path:
        """One pair's beads: those that hold the most anchors and support, on the usual shapes."""
        return lattice.joined([self._complete(corners) for corners in self._rectangles(pair)])

    def _rectangles(self, pair: int) -> list[Places]:
        return stretches.between_pins(self._bitext.corners(pair), self._bitext.pins[pair])

    def _add_anchors(self, level: Thresholds) -> bool:
        """One pass. Says whether it changed anything."""
        rows = len(self._bitext.source.sentences)
        within = envelope(self.anchors, rows)
        words = np.unique(np.vstack([self._word_pairs(within, level), self._listed]), axis=0)
        keys, self._support = np.unique(
            self._joined(words, within) @ (2**32, 1), return_counts=True
        )
        self._cells = cells = np.column_stack(np.divmod(keys, 2**32))

        free = self._support >= level.support
        for side in (0, 1):
            free &= ~np.isin(cells[:, side], self.anchors[:, side])
        order = np.flatnonzero(free)[np.lexsort((-cells[free, 1], cells[free, 0]))]
        new = cells[order[lattice.rising(cells[order, 1], self._support[order].astype(np.float32))]]
        self._found = np.vstack([self._found, new])
        self.anchors = np.sort(np.vstack([self.anchors, new]), axis=0)
        return bool(len(new))

    def _word_pairs(self, within: Places, level: Thresholds) -> Places:
        """The paper's word alignment table: stems that are each other's most similar."""
        most = _COMMON * len(self._bitext.target.sentences) / np.diff(within).mean()
        own, theirs = (
            counts
            * ((counts >= level.occurrences) & (counts <= most) & (self._stems.kinds != MARK))
            for counts in (np.diff(self._source.starts), np.diff(self._target.starts))
        )
        wanted: Ids = np.flatnonzero(own).astype(np.int32)
        partners, similarities = kernels.most_similar(
            self._source, wanted, within, self._stems.target, theirs
        )
        order = np.argsort(-similarities, kind="stable")
        order = order[(similarities[order] >= level.similarity) & (partners[order] >= 0)]
        order = order[np.unique(partners[order], return_index=True)[1]]
        return np.column_stack([wanted[order], partners[order]]).astype(np.int64)

    def _joined(self, words: Places, within: Places) -> Places:
        """A pair of sentences for each occurrence of a word pair that has one sure counterpart.

        Occurrences that compete for counterparts are paired in order, if there are as many of each.
        """
        holders, at = expand(*self._source.starts[words[:, :1] + (0, 1)].T)
        rows = self._source.values[at]
        others, at = expand(*self._target.starts[words[:, 1:] + (0, 1)].T)
        columns = self._target.values[at]
        ranges = np.searchsorted(others * 2**32 + columns, holders[:, None] * 2**32 + within[rows])
        reached = ranges[:, 1] > ranges[:, 0]
        rows, (firsts, ends) = rows[reached], ranges[reached].T
        heads = np.flatnonzero(firsts >= np.append(0, ends[:-1]))
        tails = np.append(heads[1:], len(rows))[: len(heads)]
        even = tails - heads == ends[tails - 1] - firsts[heads]
        sources = expand(heads[even], tails[even])[1]
        targets = expand(firsts[heads[even]], ends[tails[even] - 1])[1]
        return np.column_stack([rows[sources], columns[targets]]).astype(np.int64)

    def _complete(self, corners: Places) -> Path:
        if stretches.is_empty(corners):
            return stretches.leftovers(corners)
        anchors, supported = (
            ((cells >= corners[0]) & (cells < corners[1])).all(axis=1)
            for cells in (self._found, self._cells)
        )
        chain = np.vstack([corners[:1], np.sort(self._found[anchors], axis=0), corners[1:]])
        places = np.arange(corners.max() + 1)
        band = around(chain, guide(chain, places, places), _RADIUS, 3)
        shapes = gale_church.SHAPES
        table = np.tile(gale_church.PRIORS.astype(np.float32), (band.cells, 1))
        cells = np.vstack([self._found[anchors], self._cells[supported]])
        gains = np.append(np.full(anchors.sum(), _ANCHOR), _SUPPORT * self._support[supported])
        for shape, (a, b) in enumerate(shapes):
            for onward in product(range(1, a + 1), range(1, b + 1)):
                at = band.find(cells + onward)
                np.add.at(table[:, shape], at[at >= 0], gains[at >= 0])
        return lattice.best_beads(band, shapes, table)
