"""A corpus's text in a temporary file, so that a stream can be read several times."""

import json
import random
import zlib
from collections.abc import Iterable, Iterator

from fidelign.core.corpus import SentencePair
from fidelign.filtering.evidence import Pair
from fidelign.jobs.batches.checkpoint import Checkpoint

_BLOCK, _PER_PAIR = 300_000, 20  # characters; and what a pair costs beside its own
_SAMPLED = 40  # blocks


class Spool:
    """Pairs in packed blocks. ``sizes`` are the blocks' in characters."""

    def __init__(self, pairs: Iterable[SentencePair]) -> None:
        self._store, self._bodies = Checkpoint(None), list[int]()
        self.sizes, self.count = list[int](), 0
        block, size = [], 0
        for pair in pairs:
            block.append(pair)
            size += len(pair[0]) + len(pair[1]) + _PER_PAIR
            if size >= _BLOCK:
                self._keep(block, size)
                block, size = [], 0
        if block:
            self._keep(block, size)

    def __iter__(self) -> Iterator[SentencePair]:
        for number in range(len(self.sizes)):
            yield from map(SentencePair._make, _rows(self.block(number)))

    def block(self, number: int) -> bytes:
        """For ``unpack_pairs``."""
        return self._store.body(self._bodies[number])

    def sample(self, size: int) -> list[Pair]:
        """Up to so many pairs from all through it, in no order, and always the same."""
        numbers = range(0, len(self.sizes), len(self.sizes) // max(_SAMPLED, size // 1000) + 1)
        pairs = [pair for number in numbers for pair in unpack_pairs(self.block(number))]
        return random.Random(0).sample(pairs, min(size, len(pairs)))

    def _keep(self, block: list[SentencePair], size: int) -> None:
        data = zlib.compress(json.dumps(block, ensure_ascii=False).encode(errors="replace"), 1)
        [kept] = self._store.put(len(self.sizes).to_bytes(8), [({}, data)])
        self._bodies.append(kept.body)
        self.sizes.append(size)
        self.count += len(block)


def unpack_pairs(data: bytes) -> list[Pair]:
    """A block's sources and targets."""
    return [(source, target) for source, target, _ in _rows(data)]


def _rows(data: bytes) -> list[SentencePair]:
    rows: list[SentencePair] = json.loads(zlib.decompress(data))
    return rows
