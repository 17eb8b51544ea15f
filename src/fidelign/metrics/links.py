"""The alignment error rate of word links (Och and Ney 2003)."""

from collections.abc import Iterable, Set
from dataclasses import dataclass

Links = Set[tuple[int, int]]


@dataclass(frozen=True)
class LinkScores:
    """Precision is against the possible links, and recall against the sure ones. All are shares."""

    aer: float
    precision: float
    recall: float

    def __str__(self) -> str:
        return f"AER {self.aer:.2%}  P {self.precision:.2%}  R {self.recall:.2%}"


def score_links(pairs: Iterable[tuple[Links, Links, Links]]) -> LinkScores:
    """From each pair's links as found, its sure ones, and its sure and possible ones.

    >>> print(score_links([({(0, 0), (1, 1), (2, 2)}, {(0, 0), (3, 3)}, {(0, 0), (1, 1), (3, 3)})]))
    AER 40.00%  P 66.67%  R 50.00%
    """
    found = sure = sure_hits = hits = 0
    for own, certain, possible in pairs:
        found, sure = found + len(own), sure + len(certain)
        sure_hits, hits = sure_hits + len(own & certain), hits + len(own & possible)
    return LinkScores(
        1 - (sure_hits + hits) / max(found + sure, 1),
        hits / max(found, 1),
        sure_hits / max(sure, 1),
    )
