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


def offsets(lengths: Places) -> Places:
    """Where each row starts, then the total."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])
