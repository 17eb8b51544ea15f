"""What the final choice of links sees of a cell: its chances, its neighbours' and its words'."""

import math

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.lexical.linking.arrays import Pieces
from fidelign.lexical.ragged import Places, Scores

F = np.float32
_AROUND = (
    (-1, -1),
    (1, 1),
    (-1, 1),
    (1, -1),
    (-1, 0),
    (1, 0),
    (0, -1),
    (0, 1),
    (-2, 0),
    (2, 0),
    (0, -2),
    (0, 2),
)
_LEAST, _BESIDE, _FREE = 0.02, 0.3, 0.6  # a candidate has the first, or a free word by the second


@kernel(error_model="numpy", fastmath=True)
def describe(
    onward: Scores, back: Scores, evidence: Scores, pieces: Pieces, source: Scores, target: Scores
) -> tuple[Places, Scores]:
    """The cells that may be links, and a row of features for each.

    ``source`` and ``target`` have a row for each word. Rows of ``evidence`` past the fourth are
    passed on as they are.
    """
    size = (pieces.spans[:, 1::2] - pieces.spans[:, ::2]).max() + 4
    width, more = source.shape[1] + 2, len(evidence) - 4
    grid, sides = np.zeros((size, size), np.float32), np.zeros((2, size, width), np.float32)
    cells, count = np.empty(len(back), np.int64), 0
    rows = np.empty((len(back), 9 + more + len(_AROUND) + 6 * width), np.float32)
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        n, m, first = b - a, d - c, pieces.cells[piece]
        # Both have a margin of two. A word's row is its sum and its most, then its own.
        grid[: n + 4, : m + 4], sides[0, : n + 4], sides[1, : m + 4] = 0, 0, 0
        for k in range(width - 2):
            for i in range(n):
                sides[0, i + 2, k + 2] = source[pieces.source[a + i], k]
            for j in range(m):
                sides[1, j + 2, k + 2] = target[pieces.target[c + j], k]
        for i in range(2, n + 2):
            for j in range(2, m + 2):
                cell = first + (i - 2) * m + j - 2
                grid[i, j] = own = F(0.5) * (onward[cell] + back[cell])
                sides[0, i, 0], sides[0, i, 1] = sides[0, i, 0] + own, max(sides[0, i, 1], own)
                sides[1, j, 0], sides[1, j, 1] = sides[1, j, 0] + own, max(sides[1, j, 1], own)
        for i in range(2, n + 2):
            for j in range(2, m + 2):
                if not (
                    grid[i, j] > _LEAST
                    or (sides[0, i, 1] < _FREE and max(grid[i - 1, j], grid[i + 1, j]) > _BESIDE)
                    or (sides[1, j, 1] < _FREE and max(grid[i, j - 1], grid[i, j + 1]) > _BESIDE)
                ):
                    continue
                cells[count] = cell = first + (i - 2) * m + j - 2
                row, count = rows[count], count + 1
                row[0], row[1], row[2] = onward[cell], back[cell], evidence[3, cell]
                row[3], row[4] = np.sqrt(onward[cell]), np.sqrt(back[cell])
                for k in range(3):
                    row[5 + k] = F(0.2) * math.log(F(1) + evidence[k, cell])
                row[8] = abs((i - 1.5) / n - (j - 1.5) / m)
                for k in range(more):
                    row[9 + k] = evidence[4 + k, cell]
                at = 9 + more
                for down, across in _AROUND:
                    row[at], at = grid[i + down, j + across], at + 1
                for step in range(-1, 2):
                    for k in range(width):
                        row[at], row[at + 1] = sides[0, i + step, k], sides[1, j + step, k]
                        at += 2
    return cells[:count], rows[:count]
