"""A back-off model as flat arrays: what estimation and ARPA files give, and queries start from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ids = NDArray[np.int32]
Places = NDArray[np.int64]
Scores = NDArray[np.float32]

# Word numbers. Kernels have these compiled in, so they must never change. 0 is no word.
UNKNOWN, START, END = 1, 2, 3
FIRST_WORD = 4
IMPOSSIBLE = -99.0  # how ARPA writes the logarithm of 0
MOST = 2**31 - 1  # n-grams, or tokens to learn from


class Grams(NamedTuple):
    """N-gram n is the n-gram ``contexts[n]`` and then ``words[n]``. Scores are log10.

    Those of k words run from ``bounds[k - 1]`` to ``bounds[k]``. Number 0 is the empty n-gram, a
    unigram has its word's number, and ``backoffs`` stops before the highest order.
    """

    contexts: Ids
    words: Ids
    scores: Scores
    backoffs: Scores
    bounds: list[int]

    @property
    def order(self) -> int:
        return len(self.bounds) - 1
