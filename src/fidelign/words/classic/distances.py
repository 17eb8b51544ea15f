"""Matching words by the distances between their occurrences, with no sentence alignment.

A word's recency vector lists those distances, and its translation's is much the same. Vectors are
compared by dynamic time warping, once a cheap test has chosen a few candidates. The clearest pairs
come first. Their occurrences show which parts of the texts correspond, so that the rest can be
compared on one scale, even where a text lacks whole passages.
"""

from bisect import bisect_left

import numpy as np

from fidelign.words.classic import kernels
from fidelign.words.classic.pairs import (
    Floats,
    WordPairs,
    count_near,
    near_best,
    occurrences,
)
from fidelign.words.corpus import Text
from fidelign.words.ragged import Ids, Places, Ragged

_FEWEST, _MOST = 4, 60  # occurrences of a seed, which is a word that may anchor the texts
_SEEDS, _RIVALS = 600, 30  # source words; candidates for each
_ROUNDS = (0.5, 0.15), (0.15, 0.05), (0.05, 0.02)  # reach as a share of the text; slack
_WINDOW, _LEAST_DICE = 25, 0.15  # words to either side, once the texts are anchored
_LEAST_EVIDENCE = 1.0  # nats


def match_distances(source: Text, target: Text) -> tuple[WordPairs, tuple[Places, Places]]:
    """The pairs, and the places of all the occurrences that were matched.

    A pair's score is the share of its words' occurrences that were.
    """
    own, other = source.sentences().values, target.sentences().values
    places = occurrences(own, len(source.words)), occurrences(other, len(target.words))
    positions = np.linspace(0, len(other), len(own), endpoint=False), np.arange(float(len(other)))
    for reach, slack in _ROUNDS:
        positions = _anchored(places, positions, reach * len(other) + _WINDOW, slack), positions[1]

    centres, counts = positions[0].astype(np.int64), target.counts()
    windows = np.maximum(centres - _WINDOW, 0), centres + _WINDOW + 1
    pairs = count_near(places[0], windows, other, counts, _LEAST_DICE)
    sizes = source.counts()[pairs.source] + counts[pairs.target]
    chance = (sizes / 2 * (2 * _WINDOW + 1) / max(len(other), 1)).clip(max=0.9)
    pairs = pairs._replace(scores=(pairs.scores - chance) * (pairs.counts > 1))
    kept = near_best(pairs, 0.4) & (pairs.scores > 0)
    pairs, sizes = pairs.only(kept), sizes[kept]

    evidence, matches = kernels.warp_pairs(places, positions, pairs[:2], float(_WINDOW), 0.02)
    matched = np.bincount(matches[:, 0], minlength=len(sizes))
    kept = (evidence >= _LEAST_EVIDENCE) & (matched > 1)
    matches = matches[kept[matches[:, 0]]]
    pairs = pairs._replace(scores=2 * matched / sizes, counts=matched)
    return pairs.only(kept), (matches[:, 1], matches[:, 2])


def _anchored(
    places: tuple[Ragged, Ragged], positions: tuple[Floats, Floats], reach: float, slack: float
) -> Floats:
    """Better positions in the target for the source's places, from pairs that choose each other."""
    words = _candidates(places, positions)
    evidence, matches = kernels.warp_pairs(places, positions, words, reach, slack)
    chosen = near_best(WordPairs(*words, evidence, np.zeros(0, np.int64)), 1.0)
    if not evidence[chosen].any():
        return positions[0]
    chosen &= evidence >= np.median(evidence[chosen])
    anchors = matches[chosen[matches[:, 0]], 1:]
    anchors = anchors[np.argsort(anchors[:, 0])]
    anchors = anchors[_longest_rise(anchors[:, 1].tolist())]
    ends = np.vstack([[-1, -1], anchors, list(map(len, positions))])
    return np.interp(np.arange(len(positions[0])), *ends.T)


def _candidates(places: tuple[Ragged, Ragged], positions: tuple[Floats, Floats]) -> tuple[Ids, Ids]:
    """For each seed, the words that are about as frequent and are spread most like it."""
    counts = [np.diff(each.starts) for each in places]
    seeds = np.flatnonzero((counts[0] >= _FEWEST) & (counts[0] <= _MOST))
    seeds = seeds[np.argsort(-counts[0][seeds], kind="stable")[:_SEEDS]]
    rivals = np.flatnonzero((counts[1] >= _FEWEST) & (counts[1] <= 2 * _MOST))
    own, other = _spread(places[0], positions[0], seeds), _spread(places[1], positions[1], rivals)
    pairs = []
    for seed, spread in zip(seeds.tolist(), own, strict=True):
        alike = np.flatnonzero(abs(np.log(counts[1][rivals] / counts[0][seed])) < np.log(1.6))
        nearest = np.argsort(abs(other[alike] - spread).sum(1), kind="stable")[:_RIVALS]
        pairs += [(seed, rival) for rival in rivals[alike[nearest]].tolist()]
    source, target = np.array(pairs, np.int32).reshape(-1, 2).T.copy()
    return source, target


def _spread(places: Ragged, positions: Floats, words: Places) -> Floats:
    """The positions of nine occurrences of each word, evenly chosen."""
    steps = np.diff(places.starts)[words, None] * np.linspace(0.1, 0.9, 9)
    spread: Floats = positions[places.values[places.starts[words, None] + steps.astype(np.int64)]]
    return spread


def _longest_rise(values: list[int]) -> list[int]:
    """The indices of a longest increasing subsequence.

    >>> _longest_rise([1, 9, 2, 3, 0, 4])
    [0, 2, 3, 5]
    """
    tails, before = list[int](), []
    for at, value in enumerate(values):
        length = bisect_left(tails, value, key=values.__getitem__)
        before.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [at]
    chain = tails[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]
