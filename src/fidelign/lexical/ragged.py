"""Rows of unequal length in two flat arrays: the form in which kernels see text."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Places = NDArray[np.int64]
Scores = NDArray[np.float32]


class Ragged(NamedTuple):
    """Row r is ``values[starts[r]:starts[r + 1]]``."""

    values: Ids
    starts: Places


def offsets(lengths: Places | Ids) -> Places:
    """Where each row starts, then the total."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


def expand(firsts: Places, ends: Places) -> tuple[Places, Places]:
    """Every number in some ranges, after the index of its range.

    >>> np.array(expand(np.array([5, 9, 2]), np.array([7, 9, 3]))).tolist()
    [[0, 0, 2], [5, 6, 2]]
    """
    holders = np.repeat(np.arange(len(firsts)), ends - firsts)
    return holders, np.arange(len(holders)) + (firsts - offsets(ends - firsts)[:-1])[holders]
