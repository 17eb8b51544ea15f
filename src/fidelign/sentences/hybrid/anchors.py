"""Anchors: pairs of sentences that very likely match. The band is drawn around them."""

import math

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.lexicon import Lexicon
from fidelign.lexical.ragged import Places, Scores, expand
from fidelign.sentences.band import guide
from fidelign.sentences.evidence.kernels import likeliest_partners
from fidelign.sentences.hybrid.clues import Clues
from fidelign.sentences.lattice import Path, rising

_OCCURRENCES = 24  # of a stem, searched on either side of where it is expected
_PIN = 1e4  # the weight of a pin, which no chain can afford to leave out
_COMPANY = 4  # anchors in a row at a plausible slope, as chance's rarely are
_CLOSE_COMPANY, _CLOSE = 6, 8  # more of them, and within so many sentences of each other


def from_words(clues: Clues, pair: int, lexicon: Lexicon, previous: Places) -> Path:
    """Pairs of sentences that share rare stems or their translations, and the evidence for each.

    Rare stems are sought all over the document, so the anchors lead past a preface or a missing
    chapter, and into a chapter that has moved. ``previous`` holds the last pass's beads, which say
    where to seek the commoner stems.
    """
    (top, left), (_, right) = corners = clues.bitext.corners(pair)
    cells = np.vstack([corners[:1], previous[:, ::2], corners[1:]])
    expected = guide(cells, clues.source.ends, clues.target.ends)[:-1]
    columns, evidence = likeliest_partners(
        top, expected, left, right,
        clues.stems.source, lexicon.forward, clues.target.index, _OCCURRENCES,
    )  # fmt: skip
    weights = evidence - np.float32(0.5 * math.log(right - left + 1))

    pins = clues.bitext.pins[pair]
    weights[np.isin(columns, expand(pins[:, 2], pins[:, 3])[1])] = 0
    weights[expand(pins[:, 0], pins[:, 1])[1] - top] = 0
    columns[pins[:, 0] - top], weights[pins[:, 0] - top] = pins[:, 2], _PIN
    rows = np.flatnonzero(weights > 0)
    cells, weights = np.column_stack([top + rows, columns[rows]]), weights[rows]
    chosen = _choose(cells, weights)
    chosen = chosen[weights[chosen] < _PIN]
    return Path(cells[chosen][:, [0, 0, 1, 1]] + (0, 1, 0, 1), weights[chosen])


def _choose(cells: Places, weights: Scores) -> Places:
    """The heaviest chain, then close runs of anchors among the sentences that it leaves."""
    main = rising(cells[:, 1], weights)
    free, moved, chain = np.ones(len(cells), np.bool_), np.zeros(len(cells), np.bool_), main
    in_the_way = np.zeros(len(cells), np.bool_)
    while True:
        runs = _runs(cells[chain], _CLOSE_COMPANY, _CLOSE)
        spanned = _spanned(cells, cells[chain[runs[:, [0, -1]]]])
        if chain is not main:
            if not len(runs):
                break
            moved[chain[runs]] = True
            in_the_way |= spanned
        free &= ~spanned
        left = np.flatnonzero(free)
        chain = left[rising(cells[left, 1], weights[left])]
    kept = np.unique(main[_runs(cells[main], _COMPANY, math.inf)])
    chosen = np.union1d(kept[~in_the_way[kept]], np.flatnonzero(moved))
    return chosen[np.unique(cells[chosen, 1], return_index=True)[1]]


def _runs(chain: Places, size: int, longest: float) -> Places:
    """Rows of ``size`` neighbours in the chain, whose steps are short and at a plausible slope."""
    steps = np.sort(np.diff(chain, axis=0), axis=1)
    bad = np.cumsum([0, *(steps[:, 1] > np.minimum(2 * steps[:, 0] + 2, longest))])
    firsts = np.flatnonzero(bad[size - 1 :] == bad[: 1 - size])
    return np.add.outer(firsts, np.arange(size))


def _spanned(cells: Places, runs: Places) -> NDArray[np.bool_]:
    """Which cells share a row or a column with a run. Each run is its first and its last cell."""
    rows, columns = (
        np.searchsorted(runs[:, 0, side], cells[:, side], side="right")
        > np.searchsorted(runs[:, 1, side], cells[:, side], side="left")
        for side in (0, 1)
    )
    return rows | columns
