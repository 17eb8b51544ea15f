"""Choosing the pairs that a translator is scored on, and never sees."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fidelign.filtering.keys import letters, near_keys

_MOST, _SHARE = 500, 0.05  # pairs; of the corpus, so that a small one is not starved
_LEAST = 20  # pairs. A score on fewer would say more of them than of the translator
_SHORTEST = 20  # bytes of letters. Headings and labels would flatter the score


def hold_out(corpus: Path) -> NDArray[np.bool_]:
    """For each row of the corpus, whether it is held out. None is, if the corpus is small.

    A row qualifies only if neither side has a near duplicate in any other row, so nothing else
    need leave the corpus. The choice is by hash, and stays much the same as the corpus changes.
    """
    fit = np.fromiter(map(_is_telling, rows_of(corpus)), bool)
    keys = [near_keys(row[side] for row in rows_of(corpus)) for side in (0, 1)]
    for own in keys:
        _, groups, counts = np.unique(own, return_inverse=True, return_counts=True)
        fit &= counts[groups] == 1
    candidates, held = np.flatnonzero(fit), np.zeros(len(fit), bool)
    chosen = candidates[np.argsort(keys[0][candidates])][: min(_MOST, int(_SHARE * len(fit)))]
    held[chosen] = len(chosen) >= _LEAST
    return held


def rows_of(path: Path) -> Iterator[list[str]]:
    """The cells of a table that ``build`` wrote. It has no header and no quoting to guess at."""
    with path.open(encoding="utf-8", errors="replace", newline="\n") as stream:
        yield from (line.rstrip("\r\n").split("\t") for line in stream if "\t" in line)


def _is_telling(row: list[str]) -> bool:
    source = letters(row[0])
    return len(source) >= _SHORTEST and source != letters(row[1])
