"""Matching words by the distances between their occurrences, with no sentence alignment.

A word's recency vector lists those distances, and its translation's is much the same. Vectors are
compared by dynamic time warping, once a cheap test has chosen a few candidates. The clearest pairs
come first. Their occurrences show which parts of the texts correspond, so that the rest can be
compared on one scale, even where a text lacks whole passages.
"""

from bisect import bisect_left

import numpy as np

from fidelign.lexical.classic import kernels
from fidelign.lexical.classic.pairs import (
    Floats,
    WordPairs,
    count_near,
    near_best,
    occurrences,
)
from fidelign.lexical.corpus import Text
from fidelign.lexical.ragged import Ids, Places, Ragged

_FEWEST, _MOST = 4, 40  # occurrences of a seed, which is a word that may anchor the texts
_RIVALS, _MARGIN = 25, 3.0  # candidates for a seed; nats by which one must win
_FREQUENCY = 0.15  # the weight of unlike frequencies beside that of unlike positions
_SCALES = 1.2 ** np.array([0, -1, 1, -2, 2, -3, 3, -4, 4])  # for texts that lack up to half
# How many seeds, how far a match may be as a share of the text, and the slack in a distance.
_TRIAL, _ROUNDS = (100, 0.6, 0.05), ((400, 0.2, 0.04), (1000, 0.03, 0.02), (2000, 0.01, 0.02))
_WINDOW, _LEAST_DICE = 25, 0.15  # words to either side, once the texts are anchored
_LEAST_EVIDENCE = 1.0  # nats


def match_distances(source: Text, target: Text) -> tuple[WordPairs, tuple[Places, Places]]:
    """The pairs, and the places of all the occurrences that were matched.

    A pair's score is the share of its words' occurrences that were.
    """
    own, other = source.sentences().values, target.sentences().values
    places = occurrences(own, len(source.words)), occurrences(other, len(target.words))
    positions = _positions(source, target, places), np.arange(float(len(other)))
    centres, counts = positions[0].astype(np.int64), target.counts()
    windows = (centres - _WINDOW).clip(0), (centres + _WINDOW + 1).clip(0)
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


def _positions(source: Text, target: Text, places: tuple[Ragged, Ragged]) -> Floats:
    """Where each place in the source is expected in the target."""
    size, other = len(source.written.values), np.arange(float(len(target.written.values)))
    numbers = {word: number for number, word in enumerate(target.words)}
    same = np.array([numbers.get(word, -1) for word in source.words], np.int64)
    even = np.linspace(0, len(other), size, endpoint=False)

    def anchors(own: Floats, seeds: int, reach: float, slack: float) -> Places:
        words = _candidates(places, (own, other), same, seeds)
        reach = reach * len(other) + _WINDOW
        return _chain(words, *kernels.warp_pairs(places, (own, other), words, reach, slack))

    scaled = ((even - len(other) / 2) * scale + len(other) / 2 for scale in _SCALES)
    chain = max((anchors(own, *_TRIAL) for own in scaled), key=len)
    for each in _ROUNDS:
        chain = max(chain, anchors(_between(chain, even), *each), key=len)
    return _between(chain, even)


def _between(chain: Places, even: Floats) -> Floats:
    """Positions that follow the anchors, and go on at the anchors' usual pace beyond them."""
    if len(chain) < 2:
        return even
    own, other = chain.T
    pace, steps = np.median(np.diff(other) / np.diff(own)), np.arange(len(even))
    positions: Floats = np.interp(steps, own, other) + pace * (steps - steps.clip(own[0], own[-1]))
    return positions


def _chain(words: tuple[Ids, Ids], evidence: Floats, matches: Places) -> Places:
    """Anchors that do not cross: the matches of pairs that choose each other by a clear margin."""
    chosen = near_best(WordPairs(*words, evidence, np.zeros(0, np.int64)), 1.0)
    second = np.zeros(words[0].max(initial=0) + 1)
    np.maximum.at(second, words[0][~chosen], evidence[~chosen])
    anchors = matches[(chosen & (evidence >= second[words[0]] + _MARGIN))[matches[:, 0]], 1:]
    anchors = anchors[np.lexsort((-anchors[:, 1], anchors[:, 0]))]
    chain: Places = anchors[_longest_rise(anchors[:, 1].tolist())]
    return chain


def _candidates(
    places: tuple[Ragged, Ragged], positions: tuple[Floats, Floats], same: Places, most: int
) -> tuple[Ids, Ids]:
    """For each seed, the word that is spelt the ``same`` and those that are spread most like it."""
    counts = [np.diff(each.starts) for each in places]
    fit = [np.flatnonzero((each >= _FEWEST) & (each <= _MOST)) for each in counts]
    fit[0] = fit[0][np.argsort(-counts[0][fit[0]], kind="stable")]
    twins = fit[0][np.isin(same[fit[0]], fit[1])]
    seeds, rivals = np.union1d(fit[0][:most], twins[:most]), fit[1]
    own, other = _spread(places[0], positions[0], seeds), _spread(places[1], positions[1], rivals)
    pairs = []
    for seed, spread in zip(seeds.tolist(), own, strict=True):
        unlike = abs(other - spread).mean(1) / len(positions[1])
        unlike += _FREQUENCY * abs(np.log(counts[1][rivals] / counts[0][seed]))
        unlike[rivals == same[seed]] = -1
        pairs += [(seed, rival) for rival in rivals[np.argsort(unlike)[:_RIVALS]].tolist()]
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
