"""Sums by pairs of numbers, as a sparse matrix."""

from collections.abc import Iterable, Sequence

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.lexical.linking.arrays import Pieces, Soft
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores, offsets


def sum_pairs(
    chunks: Sequence[tuple[Pieces, Soft]], rows: int, columns: int
) -> tuple[Ragged, Scores]:
    """Each source word's target words, and the sum of its links with each."""
    sizes = np.zeros(rows, np.int64)
    for pieces, soft in chunks:
        np.add.at(sizes, _words(pieces, soft)[0], 1)
    return _sums(((*_words(pieces, soft), soft.chances) for pieces, soft in chunks), sizes, columns)


def sum_triples(
    rows: Ids, columns: Ids, values: Scores, height: int, width: int
) -> tuple[Ragged, Scores]:
    """The same for values that are listed with their rows and columns."""
    return _sums([(rows, columns, values)], np.bincount(rows, minlength=height), width)


def _sums(
    triples: Iterable[tuple[Ids, Ids, Scores]], sizes: Places, width: int
) -> tuple[Ragged, Scores]:
    starts = offsets(sizes)
    partners, sums, ends = (
        np.empty(starts[-1], np.int32),
        np.empty(starts[-1], np.float32),
        starts.copy(),
    )
    for each in triples:
        _deal(*each, ends, partners, sums)
    starts = _merge(starts, partners, sums, width)
    return Ragged(partners[: starts[-1]].copy(), starts), sums[: starts[-1]].copy()


@kernel()
def _words(pieces: Pieces, soft: Soft) -> tuple[Ids, Ids]:
    source, target = np.empty(len(soft.rows), np.int32), np.empty(len(soft.rows), np.int32)
    for piece, span in enumerate(pieces.spans):
        for at in range(soft.starts[piece], soft.starts[piece + 1]):
            source[at] = pieces.source[span[0] + soft.rows[at]]
            target[at] = pieces.target[span[2] + soft.columns[at]]
    return source, target


@kernel()
def _deal(
    rows: Ids, columns: Ids, values: Scores, ends: Places, partners: Ids, sums: Scores
) -> None:
    for at, row in enumerate(rows):
        partners[ends[row]], sums[ends[row]] = columns[at], values[at]
        ends[row] += 1


@kernel()
def _merge(starts: Places, partners: Ids, counts: Scores, size: int) -> Places:
    """Add up each row's equal partners, in place. Returns the rows' new starts."""
    sums, seen = np.zeros(size, np.float32), np.empty(size, np.int32)
    new_starts = np.zeros_like(starts)
    for row in range(len(starts) - 1):
        distinct = 0
        for at in range(starts[row], starts[row + 1]):
            if sums[partners[at]] == 0:
                seen[distinct] = partners[at]
                distinct += 1
            sums[partners[at]] += counts[at]
        for at, partner in enumerate(seen[:distinct], new_starts[row]):
            partners[at], counts[at], sums[partner] = partner, sums[partner], 0
        new_starts[row + 1] = new_starts[row] + distinct
    return new_starts
