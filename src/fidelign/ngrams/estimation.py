"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), with the choices of KenLM's lmplz.

Nothing is hashed or compared. Once the text's places are in the order of the k words that start
there, one stable pass by the word before puts them in the order of k + 1 words. So each order's
n-grams come sorted, those of one context together, and each knows its suffix.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.ngrams.grams import END, IMPOSSIBLE, START, Grams, Ids, Places, Scores

_FALLBACK = 0.0, 0.5, 1.0, 1.5  # the discounts of lmplz --discount_fallback


class _Level(NamedTuple):
    """The n-grams of one order. Contexts and suffixes are numbered within the order below."""

    contexts: Ids
    words: Ids
    suffixes: Ids
    counts: Ids


def estimate(ids: Ids, size: int, order: int, smooth: bool) -> tuple[Grams, list[int]]:
    """A model of sentences that each lie between START and END. ``size`` is the vocabulary's.

    Also gives the orders whose counts were too few or too regular to give discounts.
    """
    places, buckets = _sort_by_word(ids, size)
    none = np.zeros(size, np.int32)
    level = _Level(none, np.arange(size, dtype=np.int32), none, np.diff(buckets).astype(np.int32))
    contexts, words, scores, backoffs = [], [], [], [np.ones(0, np.float32)]
    lower, bounds, guessed = np.full(1, 1 / (size - 2), np.float32), [0], []  # 0 and START aside
    for length in range(1, order + 1):
        counts, higher = level.counts, level
        if length < order:
            places, suffixes, ends, adjusted, total = _prepend(ids, places, counts, buckets)
            higher = _Level(*(np.zeros(total, np.int32) for _ in range(4)))
            _group(suffixes, buckets, ends, level, higher)
            counts = adjusted if smooth else counts
            del suffixes, adjusted
        if length >= order - 1:
            places = places[:0].copy()
        if length == 1:
            counts = np.where(level.words == START, 0, counts)
        discounts = _discounts(counts) if smooth else (0.0,) * 4
        guessed += [length] * (discounts is _FALLBACK)
        lower, weights = _interpolate(level.contexts, level.suffixes, counts, discounts, lower)
        if length > 1:
            np.add(level.contexts, bounds[-2], out=level.contexts)
            backoffs.append(weights)
        bounds.append(bounds[-1] + len(lower))
        contexts.append(level.contexts)
        words.append(level.words)
        scores.append(lower)
        level = higher
    del level, higher, counts, lower
    scores[0][START] = 1
    logarithms = _logarithms(_joined(scores)), _logarithms(_joined(backoffs))
    return Grams(_joined(contexts), _joined(words), *logarithms, [1, *bounds[1:]]), guessed


def _joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    whole = np.concatenate(parts)
    parts.clear()
    return whole


def _logarithms(chances: Scores) -> Scores:
    with np.errstate(divide="ignore"):
        np.log10(chances, out=chances)
    return np.clip(chances, IMPOSSIBLE, 0, out=chances)


def _discounts(counts: Ids) -> tuple[float, ...]:
    """For counts of 0, 1, 2, and 3 or more (Chen and Goodman, equation 26)."""
    n = [0, *(int(np.count_nonzero(counts == count)) for count in range(1, 5))]
    if not all(n[1:4]):
        return _FALLBACK
    found = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
    return (0.0, *found) if min(found) > 0 else _FALLBACK


@kernel()
def _sort_by_word(ids: Ids, size: int) -> tuple[Ids, Places]:
    """The text's places, and where each word's begin."""
    places, buckets = np.empty(len(ids), np.int32), np.zeros(size + 1, np.int64)
    for word in ids:
        buckets[word] += 1
    for word in range(size):
        buckets[word + 1] += buckets[word]
    for at in range(len(ids) - 1, -1, -1):
        buckets[ids[at]] -= 1
        places[buckets[ids[at]]] = at
    return places, buckets


@kernel()
def _prepend(
    ids: Ids, places: Ids, counts: Ids, buckets: Places
) -> tuple[Ids, Ids, Places, Ids, int]:
    """Deal each n-gram's places, less one, into the buckets of the words that stand there.

    Also gives each place's n-gram, where the buckets now end, each n-gram's adjusted count (how
    many different words precede it, unless it starts a sentence), and the longer n-grams' number.
    """
    moved, suffixes = np.empty(len(ids), np.int32), np.empty(len(ids), np.int32)
    ends, latest = buckets.copy(), np.full(len(buckets), -1, np.int32)
    adjusted, before = np.empty(len(counts), np.int32), np.empty(4096, np.int32)
    at = total = 0
    for gram in range(len(counts)):
        different = 0
        for _ in range(counts[gram]):
            if at % 4096 == 0:  # in a loop of their own, these cache misses overlap
                for n in range(min(4096, len(places) - at)):
                    before[n] = ids[places[at + n] - 1]
            word = before[at % 4096]
            if word != END:
                moved[ends[word]], suffixes[ends[word]] = places[at] - 1, gram
                ends[word] += 1
                different += latest[word] != gram
                latest[word] = gram
            at += 1
        adjusted[gram] = different if different else counts[gram]
        total += different
    at = 0
    for word in range(len(buckets) - 1):  # close the gaps between the buckets
        for n in range(buckets[word], ends[word]):
            moved[at] = moved[n]
            at += 1
    return moved[:at], suffixes, ends, adjusted, total


@kernel()
def _group(suffixes: Ids, buckets: Places, ends: Places, lower: _Level, level: _Level) -> None:
    """Fill in the longer n-grams. Their contexts are the shorter ones that go on, in turn."""
    gram = -1
    for first in range(len(buckets) - 1):
        latest = -1
        for at in range(buckets[first], ends[first]):
            suffix = suffixes[at]
            gram += suffix != latest
            level.counts[gram] += 1
            level.suffixes[gram] = latest = suffix
    for gram in range(len(level.words)):
        level.words[gram] = lower.words[level.suffixes[gram]]
        level.contexts[gram] = lower.contexts[level.suffixes[gram]]  # for now, its middle words
    gram, context = 0, -1
    for first in range(len(buckets) - 1):
        middle, left = -1, ends[first] - buckets[first]
        while left:
            if level.contexts[gram] != middle:
                middle, context = level.contexts[gram], context + 1
                while lower.words[context] == END or not lower.counts[context]:
                    context += 1
            level.contexts[gram] = context
            left -= level.counts[gram]
            gram += 1


@kernel()
def _interpolate(
    contexts: Ids, suffixes: Ids, counts: Ids, discounts: tuple[float, ...], lower: Scores
) -> tuple[Scores, Scores]:
    """Each n-gram's probability, and the share that each context leaves to the order below."""
    chances, weights = np.empty(len(counts), np.float32), np.ones(len(lower), np.float32)
    for gram in range(len(counts)):
        chances[gram] = lower[suffixes[gram]]
    first = 0
    while first < len(counts):
        end, total, spare = first, 0, 0.0
        while end < len(counts) and contexts[end] == contexts[first]:
            total += counts[end]
            spare += discounts[min(counts[end], 3)]
            end += 1
        for gram in range(first, end):
            own = counts[gram] - discounts[min(counts[gram], 3)]
            chances[gram] = (own + spare * chances[gram]) / total
        weights[contexts[first]], first = spare / total, end
    return chances, weights
