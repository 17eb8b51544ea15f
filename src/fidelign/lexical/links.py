"""Links between the words of a corpus's sentence pairs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Ids, Places, offsets


class Links(NamedTuple):
    """Pair n has those from ``starts[n]``: places in its two sentences, from 0, in their order."""

    source: Ids
    target: Ids
    starts: Places

    def of(self, pair: int) -> list[tuple[int, int]]:
        """One pair's."""
        own = slice(self.starts[pair], self.starts[pair + 1])
        return list(zip(self.source[own].tolist(), self.target[own].tolist(), strict=True))

    def pharaoh(self, first: int, end: int) -> str:
        """A line such as ``0-0 1-2`` for each of these pairs."""
        starts = self.starts[first : end + 1]
        own = slice(starts[0], starts[-1])
        keys, kinds = np.unique(
            self.source[own].astype(np.int64) << 32 | self.target[own], return_inverse=True
        )
        names = np.array([f"{key >> 32}-{key & 0xFFFFFFFF}" for key in keys.tolist()], object)
        links = names[kinds].tolist()
        return "".join(
            " ".join(links[a:b]) + "\n" for a, b in pairwise((starts - starts[0]).tolist())
        )

    def pairs(self) -> Ids:
        """The pair that each link is in."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def only(self, kept: NDArray[np.bool_]) -> "Links":
        """Some of them."""
        return Links(
            self.source[kept], self.target[kept], offsets(kept.astype(np.int32))[self.starts]
        )
