"""The addresses that are waiting, in the order in which they are fetched."""

import heapq
from collections import Counter
from enum import IntEnum
from typing import NamedTuple

from fidelign.crawling.addresses import Address

_VARIANTS = 100  # of one path; further queries wait for the rest of the site


class Rank(IntEnum):
    """Within a rank, the nearest to the start comes first."""

    TRANSLATION = 0
    SITEMAP = 1
    PAGE = 2
    LAST = 3


class Visit(NamedTuple):
    """A place in the queue."""

    rank: Rank
    depth: int
    number: int
    address: Address


class Frontier:
    """Each page comes out once, at the best rank that it was given."""

    def __init__(self) -> None:
        self.done: set[str] = set()
        self._waiting: dict[str, Rank] = {}
        self._heap: list[Visit] = []
        self._variants = Counter[str]()
        self._count = 0

    def __len__(self) -> int:
        return len(self._waiting)

    def rank(self, address: Address) -> Rank | None:
        """Its rank, if it is waiting."""
        return self._waiting.get(address.key)

    def add(self, address: Address, rank: Rank, depth: int) -> None:
        """Queue an address, or move it forward."""
        known = self.rank(address)
        if address.key in self.done or (known is not None and known <= rank):
            return
        self._variants[address.path] += known is None
        if rank == Rank.PAGE and self._variants[address.path] > _VARIANTS:
            if known is not None:
                return
            rank = Rank.LAST
        self._count += 1
        self._waiting[address.key] = rank
        heapq.heappush(self._heap, Visit(rank, depth, self._count, address))

    def first(self) -> Visit | None:
        """What is next. It stays until it is finished."""
        while self._heap and self._heap[0].address.key in self.done:
            heapq.heappop(self._heap)
        return self._heap[0] if self._heap else None

    def finish(self, address: Address) -> None:
        """This needs no further request."""
        self.done.add(address.key)
        self._waiting.pop(address.key, None)
