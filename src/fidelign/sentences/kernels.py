"""Compiled searches: over the lattice, and for a chain of anchors."""

import math

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences.band import Band

_NEVER = -1e30
_NEGLIGIBLE = 16.0  # nats below the best term at which a term is left out of a sum


@kernel()
def _find_origins(band: Band, shapes: Places, row: int, origins: Places) -> None:
    """For each shape, the columns of this row where a bead can end: the first and the end.

    The third value, plus such a column, is the table's row for the cell where the bead starts.
    """
    _, low, high, starts = band
    for shape in range(len(shapes)):
        above, across = max(row - shapes[shape, 0], 0), shapes[shape, 1]
        origins[shape, 0] = low[above] + across
        origins[shape, 1] = high[above] + across if row >= shapes[shape, 0] else 0
        origins[shape, 2] = starts[above] - low[above] - across


@kernel()
def _origin(first: int, end: int, offset: int, column: int) -> int:
    """Where a bead that ends in this column starts, or -1 if that is outside the band."""
    return offset + column if first <= column < end else -1


@kernel()
def _log_add(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high if low < high - _NEGLIGIBLE else high + math.log(1 + math.exp(low - high))


@kernel()
def best_path(band: Band, shapes: Places, table: Scores, toll: float) -> tuple[Places, Scores]:
    """Viterbi search. Returns the beads, and the table's value for each."""
    top, low, high, starts = band
    best = np.zeros(len(table), np.float64)
    came_by = np.zeros(len(table), np.int8)
    origins = np.empty((len(shapes), 3), np.int64)
    for row in range(len(low)):
        _find_origins(band, shapes, row, origins)
        for column in range(low[row] + (row == 0), high[row]):
            cell, most = starts[row] + column - low[row], _NEVER
            for shape in range(len(shapes)):
                before = _origin(origins[shape, 0], origins[shape, 1], origins[shape, 2], column)
                if before >= 0 and best[before] + table[cell, shape] > most:
                    most, came_by[cell] = best[before] + table[cell, shape], shape
            best[cell] = most - toll

    row, column = len(low) - 1, high[-1] - 1
    at = row + column - low[0]
    beads, values = np.empty((at, 4), np.int64), np.empty(at, np.float32)
    while row > 0 or column > low[0]:
        cell = starts[row] + column - low[row]
        at -= 1
        values[at], beads[at, 1], beads[at, 3] = table[cell, came_by[cell]], top + row, column
        row, column = row - shapes[came_by[cell], 0], column - shapes[came_by[cell], 1]
        beads[at, 0], beads[at, 2] = top + row, column
    return beads[at:], values[at:]


@kernel()
def forward_backward(
    band: Band, shapes: Places, table: Scores, opening: float, skipping: float
) -> tuple[float, float, NDArray[np.float64], NDArray[np.float64]]:
    """Turn scores into posteriors, in place. Returns the fields of ``lattice.Totals``.

    Besides its beads, a path may open a gap on one side, skip one sentence or more and leave the
    gap again. If a gap could change sides for free, its many routes would outweigh true beads.
    """
    _, low, high, starts = band
    forward = np.zeros(len(table), np.float64)  # all paths to the cell
    in_gap = np.full((len(table), 2), _NEVER)  # those that arrive by skipping a row; a column
    terms = np.empty(len(shapes) + 2, np.float64)
    origins = np.empty((len(shapes), 3), np.int64)
    for row in range(len(low)):
        _find_origins(band, shapes, row, origins)
        for column in range(low[row] + (row == 0), high[row]):
            cell, most = starts[row] + column - low[row], _NEVER
            for shape in range(len(shapes)):
                before = _origin(origins[shape, 0], origins[shape, 1], origins[shape, 2], column)
                terms[shape] = forward[before] + table[cell, shape] if before >= 0 else _NEVER
                most = max(most, terms[shape])
                if shape < 2:
                    if before >= 0:
                        ready = _log_add(in_gap[before, shape], forward[before] + opening)
                        in_gap[cell, shape] = ready + skipping
                    terms[len(shapes) + shape] = in_gap[cell, shape]
                    most = max(most, in_gap[cell, shape])
            total = 0.0
            for term in terms:
                if term > most - _NEGLIGIBLE:
                    total += math.exp(term - most)
            forward[cell] = most + math.log(total)

    # Probability flows back from the last cell, so the cells that get none cost nothing.
    flow, gap_flow = np.zeros(len(table), np.float32), np.zeros((len(table), 2), np.float32)
    flow[-1], openings = 1, 0.0
    skipped_rows, skipped_columns = np.zeros(len(low)), np.zeros(high[-1] - low[0])
    for row in range(len(low) - 1, -1, -1):
        _find_origins(band, shapes, row, origins)
        for column in range(high[row] - 1, low[row] - 1, -1):
            cell = starts[row] + column - low[row]
            live = flow[cell] + gap_flow[cell, 0] + gap_flow[cell, 1] > 1e-9
            for shape in range(len(shapes)):
                score, table[cell, shape] = table[cell, shape], 0
                if not live:
                    continue
                before = _origin(origins[shape, 0], origins[shape, 1], origins[shape, 2], column)
                if before < 0:
                    continue
                if forward[before] + score > forward[cell] - _NEGLIGIBLE:
                    taken = flow[cell] * math.exp(forward[before] + score - forward[cell])
                    flow[before] += taken
                    table[cell, shape] = taken
                if shape < 2:
                    arrived = in_gap[cell, shape]
                    share = gap_flow[cell, shape] + flow[cell] * math.exp(arrived - forward[cell])
                    opened = share * math.exp(
                        min(forward[before] + opening + skipping - arrived, 0)
                    )
                    gap_flow[before, shape] += share - opened
                    flow[before] += opened
                    openings += opened
                    skipped_rows[row] += share * (shape == 0)
                    skipped_columns[column - low[0]] += share * (shape == 1)
    return forward[-1], openings, skipped_rows, skipped_columns


@kernel()
def pool_leftovers(
    band: Band, posteriors: Scores, by_row: NDArray[np.float64], by_column: NDArray[np.float64]
) -> None:
    """Add the 1:0 beads to their row's total and the 0:1 to their column's, then give each that."""
    _, low, _, starts = band
    for spreading in range(2):
        for row in range(len(low)):
            for cell in range(starts[row], starts[row + 1]):
                column = low[row] - low[0] + cell - starts[row]
                if spreading:
                    posteriors[cell, 0], posteriors[cell, 1] = by_row[row], by_column[column]
                else:
                    by_row[row] += posteriors[cell, 0]
                    by_column[column] += posteriors[cell, 1]


@kernel()
def heaviest_chain(columns: Places, weights: Scores, width: int) -> NDArray[np.bool_]:
    """Of candidates in row order, the heaviest set whose columns, all below ``width``, rise."""
    totals = np.zeros(len(columns) + 1)  # by candidate, from 1
    previous = np.zeros(len(columns) + 1, np.int64)
    tree = np.zeros(width + 1, np.int64)  # a Fenwick tree of the best candidate up to a column
    last = 0
    for candidate in range(1, len(columns) + 1):
        node = columns[candidate - 1]
        while node > 0:
            if totals[tree[node]] > totals[previous[candidate]]:
                previous[candidate] = tree[node]
            node &= node - 1
        totals[candidate] = totals[previous[candidate]] + weights[candidate - 1]
        if totals[candidate] > totals[last]:
            last = candidate
        node = columns[candidate - 1] + 1
        while node <= width:
            if totals[candidate] > totals[tree[node]]:
                tree[node] = candidate
            node += node & -node
    chosen = np.zeros(len(columns), np.bool_)
    while last:
        chosen[last - 1], last = True, previous[last]
    return chosen
