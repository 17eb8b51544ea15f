"""What subtitles' times say about beads.

Two files of one film may be shifted against each other, run at different frame rates, or drift
where one has a break. So the target's times are first brought to the source's clock.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fidelign.lexical.ragged import Places, Scores, expand
from fidelign.sentences.band import Band

Times = NDArray[np.float64]  # a row for each sentence: its start and its end, in seconds

_RATES = (1, 25 / 23.976, 23.976 / 25, 25 / 24, 24 / 25, 24 / 23.976, 23.976 / 24)
_FURTHEST = 120.0  # seconds of shift that are tried before anything is aligned
_CLOSE = 0.5  # seconds
_NEARBY = 10  # beads on either side, whose median is the shift at one place
_DECOYS = (-7.3, -4.1, 3.7, 6.7)  # wrong shifts, which show how many starts are close by chance
_AGREEING = 0.3  # so many more, as a share of the sentences, give full trust
_EVEN, _APART = 1.0, 4.0  # seconds at which a difference says nothing, and can say no more
_WEIGHT = 1.5  # for each second, at each end of a bead


class Clock(NamedTuple):
    """A pair's times on one clock, its first cell, and how far to trust them, from 0 to 1."""

    source: Times
    target: Times
    corner: Places
    trust: float


def synchronise(source: Times, target: Times, corner: Places, matches: Places) -> Clock | None:
    """By the best steady shift, or by the beads found so far if those fit better."""
    ways = [target * rate + _shift(source[:, 0], target[:, 0] * rate) for rate in _RATES]
    if len(matches) > _NEARBY:
        rows, columns = (matches[:, ::2] - corner)[np.argsort(matches[:, 2])].T
        shifts = np.pad(source[rows, 0] - target[columns, 0], _NEARBY, "reflect")
        local = np.median(sliding_window_view(shifts, 2 * _NEARBY + 1), axis=1)
        ways.append(target + np.interp(np.arange(len(target)), columns, local)[:, None])
    starts = np.sort(source[:, 0])

    def near(times: Times) -> int:
        firsts, ends = (starts.searchsorted(times[:, 0] + reach) for reach in (-_CLOSE, _CLOSE))
        return int(np.sum(firsts < ends))

    best = max(ways, key=near)
    by_chance = float(np.mean([near(best + shift) for shift in _DECOYS]))
    beyond = near(best) - by_chance - 3 * (by_chance + 1) ** 0.5
    trust = min(beyond / (_AGREEING * min(len(source), len(target))), 1)
    return Clock(source, best, corner, trust) if trust > 0 else None


def add_times(table: Scores, band: Band, shapes: Places, clock: Clock) -> None:
    """Reward the beads whose sides start together and end together."""
    rows, columns = (own - first for own, first in zip(band.places(), clock.corner, strict=True))

    def fit(edge: int, back: int, target_back: int) -> NDArray[np.float64]:
        gap = clock.source[:, edge].take(rows - back, mode="clip")
        gap -= clock.target[:, edge].take(columns - target_back, mode="clip")
        return np.asarray(_WEIGHT * clock.trust * (_EVEN - np.minimum(np.abs(gap), _APART)))

    ending = fit(1, 1, 1)
    for shape, (a, b) in enumerate(shapes.tolist()):
        if a and b:
            table[:, shape] += ending + fit(0, a, b)


def _shift(source: NDArray[np.float64], target: NDArray[np.float64]) -> float:
    """The commonest difference between two starts."""
    source = np.sort(source)
    firsts = source.searchsorted(target - _FURTHEST)
    ends = np.minimum(source.searchsorted(target + _FURTHEST), firsts + int(4 * _FURTHEST))
    holders, others = expand(firsts, ends)
    differences = np.sort(source[others] - target[holders])
    if not len(differences):
        return 0.0
    reach = differences.searchsorted(differences + _CLOSE)
    best = int(np.argmax(reach - np.arange(len(reach))))
    return float(np.median(differences[best : reach[best]]))
