"""The n-best list of a line, from those of its sentences."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Protocol, TypeVar


class _Scored(Protocol):
    @property
    def score(self) -> float: ...


Scored = TypeVar("Scored", bound=_Scored)


def best_combinations(lists: Sequence[Sequence[Scored]], most: int) -> list[list[Scored]]:
    """The ways to take one candidate for each part that have the highest sums, best first."""
    # A way is its sum and a chain of its candidates, last first, so that none is copied.
    ways: list[tuple[float, tuple[Any, ...]]] = [(0.0, ())]
    for own in lists:
        longer = (
            (total + each.score, (each, chain)) for (total, chain), each in product(ways, own)
        )
        ways = heapq.nlargest(most, longer, key=lambda way: way[0])
    return [[*_unchained(chain)][::-1] for _, chain in ways]


def _unchained(chain: tuple[Any, ...]) -> Iterator[Any]:
    while chain:
        candidate, chain = chain
        yield candidate
