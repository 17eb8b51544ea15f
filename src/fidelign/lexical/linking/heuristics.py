"""Each direction's own links, and the usual way to combine them (Koehn, Och and Marcu 2003)."""

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.linking.arrays import Pieces
from fidelign.lexical.ragged import Scores

Chosen = NDArray[np.bool_]  # for each cell


@kernel()
def best_partners(onward: Scores, back: Scores, pieces: Pieces) -> tuple[Chosen, Chosen]:
    """Each target word's likeliest link, then each source word's, unless none is likelier."""
    forward, reverse = np.zeros(len(back), np.bool_), np.zeros(len(back), np.bool_)
    for piece, (_, _, c, d) in enumerate(pieces.spans):
        first, end, m = pieces.cells[piece], pieces.cells[piece + 1], d - c
        for start in range(first, first + m):
            own = onward[start:end:m]
            forward[start + m * own.argmax()] = own.max() > 1 - own.sum()
        for start in range(first, end, m):
            own = back[start : start + m]
            reverse[start + own.argmax()] = own.max() > 1 - own.sum()
    return forward, reverse


@kernel()
def grow(forward: Chosen, reverse: Chosen, pieces: Pieces) -> Chosen:
    """The intersection, its neighbours in the union that link a new word, then links of two new."""
    chosen = forward & reverse
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        own = slice(pieces.cells[piece], pieces.cells[piece + 1])
        links = chosen[own].reshape(b - a, d - c)
        rows, columns = links.sum(1) > 0, links.sum(0) > 0
        offered = np.argwhere((forward[own] ^ reverse[own]).reshape(b - a, d - c))
        growing = True
        while growing:
            growing = False
            for i, j in offered:
                near = links[max(i - 1, 0) : i + 2, max(j - 1, 0) : j + 2]
                if not (rows[i] and columns[j]) and near.any():
                    links[i, j] = rows[i] = columns[j] = growing = True
        for i, j in offered:
            if not (rows[i] or columns[j]):
                links[i, j] = rows[i] = columns[j] = True
    return chosen
