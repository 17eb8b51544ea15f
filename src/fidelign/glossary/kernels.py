"""Finding the spans of words that are linked to each other and to nothing else."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Places

# What a token is. A cue, such as an article, may be inside a term only after a joiner.
NOMINAL, CONTENT, JOINER, CUE, FUNCTION, NO_WORD = range(6)
LONGEST = 5  # tokens in a term


class Linked(NamedTuple):
    """For each token of a text: its kind, and the first and last content word it is linked to."""

    kinds: NDArray[np.uint8]
    firsts: Ids
    lasts: Ids  # -1 if there is none


@kernel()
def consistent_spans(source: Linked, target: Linked, starts: Places) -> Ids:
    """Rows of a source span's start and length, and the same for its target span.

    A span of several source words has only nouns and adjectives, and what may join them.
    """
    found, size = np.empty((len(source.kinds) // 2 + LONGEST, 4), np.int32), 0
    for pair in range(len(starts) - 1):
        for start in range(starts[pair], starts[pair + 1]):
            if source.lasts[start] < 0:
                continue
            if size + LONGEST > len(found):
                found = np.concatenate((found, found))
            first, last = source.firsts[start], source.lasts[start]
            longest = LONGEST if source.kinds[start] == NOMINAL else 1
            for end in range(start, min(start + longest, starts[pair + 1])):
                if _joins(source.kinds, end):
                    continue
                if source.lasts[end] < 0 or (end > start and source.kinds[end] != NOMINAL):
                    break
                first, last = min(first, source.firsts[end]), max(last, source.lasts[end])
                if last - first <= LONGEST and _is_within(target, first, last, start, end):
                    found[size, 0], found[size, 1] = start, end - start + 1
                    found[size, 2], found[size, 3] = first, last - first + 1
                    size += 1
    return found[:size]


@kernel(inline="always")
def _joins(kinds: NDArray[np.uint8], at: int) -> bool:
    return bool(kinds[at] == JOINER or (kinds[at] == CUE and kinds[at - 1] == JOINER))


@kernel(inline="always")
def _is_within(text: Linked, first: int, last: int, start: int, end: int) -> bool:
    """Whether each token from first to last joins others, or is linked only from start to end."""
    for at in range(first, last + 1):
        if not (start <= text.firsts[at] <= text.lasts[at] <= end or _joins(text.kinds, at)):
            return False
    return True
