"""How well scores agree with human ratings (the paper's Table 2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Correlation:
    """Of one column of scores with one of ratings, over the rows that have both."""

    score: str
    rating: str
    rows: int
    pearson: float
    spearman: float

    def __str__(self) -> str:
        figures = f"Pearson {self.pearson:+.3f}, Spearman {self.spearman:+.3f}"
        return f"{self.score} with {self.rating}: {figures}, {self.rows:,} rows"


@dataclass(frozen=True)
class Correlations:
    """For each pair of columns in which both vary."""

    correlations: list[Correlation]

    def __str__(self) -> str:
        return "\n".join(map(str, self.correlations))


def correlate(
    scores: Mapping[str, Sequence[float]], ratings: Mapping[str, Sequence[float]]
) -> Correlations:
    """All columns are equally long, and NaN is a missing value."""
    found = []
    for score, values in scores.items():
        for rating, given in ratings.items():
            both = np.array([values, given])
            both = both[:, np.isfinite(both).all(0)]
            if both.size and np.ptp(both, 1).all():
                ranks = np.array([_ranks(each) for each in both])
                figures = (float(np.ravel(np.corrcoef(each))[1]) for each in (both, ranks))
                found.append(Correlation(score, rating, both.shape[1], *figures))
    return Correlations(found)


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Equal values share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: NDArray[np.float64] = (counts.cumsum() - counts / 2)[places]
    return ranks
