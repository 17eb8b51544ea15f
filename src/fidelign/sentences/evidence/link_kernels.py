"""Compiled loops that learn soft links between words, and score beads by them.

Unsigned indices spare Numba its check for negative ones, which doubles these loops' speed. Plain
loops stand where NumPy's functions would do, since each of those adds to the first compilation.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.guesses import Guesses
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores

# These were chosen on the development sets.
STRAYS = 0.05  # the share of links that may lie anywhere in a bead
PRIOR_COUNT = 4.0  # how many occurrences the guesses are worth
CHANCE_LIFT = np.float32(0.5)  # that of a pair of stems that no other bead holds
UNLINKED = 0.5  # the weight of having no partner


class Tokens(NamedTuple):
    """One language's tokens. Places and ends are lengths from the start of the text."""

    starts: Places  # each sentence's first token
    places: NDArray[np.float64]
    ends: Places


class Links(NamedTuple):
    """Source token a may translate the tokens ``targets[spans[a, 0]:spans[a, 1]]``.

    A link's strength, times one token's share and the other's rarity, is its lift: how much
    likelier than chance the one makes the other. A token's miss is the chance that it has no
    partner among its links.
    """

    spans: Places
    targets: Ids  # rising for each source token
    strengths: Scores
    source: Scores  # [token, 3]: its share, its rarity and its miss
    target: Scores


class Pairs(NamedTuple):
    """Each source token a with the target tokens ``spans[a]``, those of its bead."""

    tokens: Ragged  # for each source stem
    spans: Places
    starts: Places  # each source token's first pair. The pairs of one stem lie together
    target_stems: NDArray[np.uint32]


class Beliefs(NamedTuple):
    """A pair is a link with the chance of its weight times the scales of its two tokens."""

    weights: Scores
    source_scales: Scores
    target_scales: Scores


@kernel(error_model="numpy", fastmath=True)
def _straying(share: float, length: float, slack: float) -> tuple[float, float]:
    """The shape of the density of a partner's place, for ``_nearness``.

    The two sides of a bead drift apart like a Brownian bridge: most in the middle, not at the ends.
    """
    scale = (8 + 1.6 * math.sqrt(4 * length * abs(share * (1 - share))) + slack) / length
    area = scale / 2 * (2 - 1 / (1 + share / scale) ** 2 - 1 / (1 + (1 - share) / scale) ** 2)
    return 1 / scale, (1 - STRAYS) / area


@kernel(error_model="numpy", fastmath=True)
def _nearness(distance: float, sharpness: float, height: float) -> float:
    """The density of a partner's place at this distance, where 1 is the uniform density."""
    falling = 1 + abs(distance) * sharpness
    return STRAYS + height / (falling * falling * falling)


@kernel(error_model="numpy", fastmath=True)
def score_links(
    source: Tokens, target: Tokens, links: Links, beads: Places, looseness: float
) -> Scores:
    """For each bead, the log of each token's miss plus its mean lift by the other side, summed.

    A sentence's sum is divided by the root of its count of tokens, as they are not independent.
    """
    scores = np.zeros(len(beads), np.float32)
    lifts = np.empty(len(source.places)), np.empty(len(target.places))
    for bead in range(len(beads)):
        top, bottom, left, right = beads[bead, 0], beads[bead, 1], beads[bead, 2], beads[bead, 3]
        first, end = target.starts[left], target.starts[right]
        x, y = source.ends[bottom] - source.ends[top], target.ends[right] - target.ends[left]
        lifts[1][first:end] = 0
        for sentence in range(top, bottom):
            slack = looseness * (source.ends[sentence + 1] - source.ends[sentence])
            for a in range(source.starts[sentence], source.starts[sentence + 1]):
                share, lift, rarity = (
                    (source.places[a] - source.ends[top]) / x,
                    0.0,
                    links.source[a, 1],
                )
                sharpness, height = _straying(share, (x + y) / 2, slack)
                facing, sharpness = target.ends[left] + share * y, sharpness / y
                low = high = np.uint64(links.spans[a, 0])
                for link in range(low, np.uint64(links.spans[a, 1])):
                    low += np.uint64(links.targets[link] < first)
                    high += np.uint64(links.targets[link] < end)
                for link in range(low, high):
                    b = np.uint32(links.targets[link])
                    near = _nearness(target.places[b] - facing, sharpness, height)
                    lift += near * links.strengths[link] * links.target[b, 1]
                    lifts[1][b] += near * links.strengths[link] * rarity
                lifts[0][a] = lift
        for side in range(2):
            starts, own = (target.starts, links.target) if side else (source.starts, links.source)
            others = source.starts[bottom] - source.starts[top] if side else end - first
            for sentence in range(beads[bead, 2 * side], beads[bead, 2 * side + 1]):
                total, product = 0.0, 1.0
                for token in range(starts[sentence], starts[sentence + 1]):
                    product *= own[token, 2] + own[token, 0] * lifts[side][token] / (others + 1)
                    if not 1e-100 < product < 1e100:
                        total, product = total + math.log(product), 1.0
                total += math.log(product)
                scores[bead] += total / math.sqrt(starts[sentence + 1] - starts[sentence] + 1)
    return scores


@kernel(error_model="numpy", fastmath=True)
def weigh_pairs(
    source: Tokens, target: Tokens, beads: Places, pairs: Pairs, looseness: float, priors: Scores
) -> None:
    """Fill ``priors`` with each pair's chance of being a link, given its places alone."""
    for bead in range(len(beads)):
        top, bottom, left, right = beads[bead, 0], beads[bead, 1], beads[bead, 2], beads[bead, 3]
        first, end = target.starts[left], target.starts[right]
        x, y = source.ends[bottom] - source.ends[top], target.ends[right] - target.ends[left]
        even = 1 / math.sqrt((end - first + 1) * (source.starts[bottom] - source.starts[top] + 1))
        shares = ((target.places[first:end] - target.ends[left]) / y).astype(np.float32)
        for sentence in range(top, bottom):
            slack = looseness * (source.ends[sentence + 1] - source.ends[sentence])
            for a in range(source.starts[sentence], source.starts[sentence + 1]):
                share = (source.places[a] - source.ends[top]) / x
                sharpness, height = _straying(share, (x + y) / 2, slack)
                own = priors[pairs.starts[a] :]
                for n in range(end - first):
                    own[n] = even * _nearness(shares[n] - share, sharpness, height)


@kernel(inline="always")
def _count(stem: int, pairs: Pairs, beliefs: Beliefs, guesses: Guesses, counts: Scores) -> None:
    """Add a source stem's expected links with each target stem, and the guesses' worth."""
    for a in pairs.tokens.values[pairs.tokens.starts[stem] : pairs.tokens.starts[stem + 1]]:
        offset, scale = pairs.starts[a] - pairs.spans[a, 0], beliefs.source_scales[a]
        for b in range(np.uint64(pairs.spans[a, 0]), np.uint64(pairs.spans[a, 1])):
            chance = (
                beliefs.weights[np.uint64(offset + np.int64(b))] * scale * beliefs.target_scales[b]
            )
            counts[pairs.target_stems[b]] += chance
    for rank in range(guesses.partners.shape[1]):
        if guesses.partners[stem, rank] >= 0:
            counts[guesses.partners[stem, rank]] += PRIOR_COUNT * guesses.chances[stem, rank]


@kernel(error_model="numpy", fastmath=True)
def sweep(
    pairs: Pairs, priors: Scores, beliefs: Beliefs, guesses: Guesses, source: Scores, target: Scores
) -> None:
    """One step of EM, in place. A pair's new weight comes from all the pairs but itself.

    ``source`` and ``target`` hold each stem's factor in the lift of a count.
    """
    weights, source_scales, target_scales = beliefs
    counts, totals = np.zeros(len(source), np.float32), np.zeros(len(target_scales), np.float32)
    factors = target[pairs.target_stems]
    for stem in range(len(pairs.tokens.starts) - 1):
        tokens = pairs.tokens.values[pairs.tokens.starts[stem] : pairs.tokens.starts[stem + 1]]
        if not len(tokens):
            continue
        _count(stem, pairs, beliefs, guesses, counts)
        factor = source[stem]
        for a in tokens:
            offset, scale, total = (
                pairs.starts[a] - pairs.spans[a, 0],
                source_scales[a],
                np.float32(0),
            )
            for b in range(np.uint64(pairs.spans[a, 0]), np.uint64(pairs.spans[a, 1])):
                pair = np.uint64(offset + np.int64(b))
                others = counts[pairs.target_stems[b]] - weights[pair] * scale * target_scales[b]
                weight = priors[pair] * (abs(others) * factor * factors[b] + CHANCE_LIFT)
                weights[pair], totals[b], total = weight, totals[b] + weight, total + weight
            source_scales[a] = 1 / math.sqrt(total + UNLINKED)
        for a in tokens:
            for b in range(np.uint64(pairs.spans[a, 0]), np.uint64(pairs.spans[a, 1])):
                counts[pairs.target_stems[b]] = 0
        for partner in guesses.partners[stem]:
            counts[partner] = 0
    for b in range(len(totals)):
        target_scales[b] = 1 / math.sqrt(totals[b] + UNLINKED)


@kernel(error_model="numpy", fastmath=True)
def count_links(
    pairs: Pairs, beliefs: Beliefs, guesses: Guesses, reach: Places, source: Scores, target: Scores
) -> tuple[Places, Ids, Scores, Scores, Scores]:
    """Links from each source token a to the tokens ``reach[a]``, counted without either's own part.

    ``source`` and ``target`` hold each stem's least count of links that is worth keeping. Returns
    the spans and targets of the links, their counts, and each token's total count of links.
    """
    weights, source_scales, target_scales = beliefs
    room = 1
    for a in range(len(reach)):
        room += reach[a, 1] - reach[a, 0]
    targets, found, used = np.empty(room, np.int32), np.empty(room, np.float32), 0
    spans = np.zeros((len(reach), 2), np.int64)
    counts, by_stem = np.zeros(len(source), np.float32), np.zeros(len(source), np.float32)
    own, theirs = np.zeros(len(source), np.float32), np.zeros(len(target_scales), np.float32)
    source_totals = np.zeros(len(source_scales), np.float32)
    target_totals = np.zeros(len(target_scales), np.float32)
    for stem in range(len(pairs.tokens.starts) - 1):
        tokens = pairs.tokens.values[pairs.tokens.starts[stem] : pairs.tokens.starts[stem + 1]]
        if not len(tokens):
            continue
        _count(stem, pairs, beliefs, guesses, counts)
        for a in tokens:
            offset = pairs.starts[a] - pairs.spans[a, 0]
            for b in range(np.uint64(pairs.spans[a, 0]), np.uint64(pairs.spans[a, 1])):
                other, pair = pairs.target_stems[b], np.uint64(offset + np.int64(b))
                kept = counts[other] >= min(source[stem], target[other])
                counts[other] *= kept
                weights[pair] *= source_scales[a] * target_scales[b] * kept
                theirs[b] += weights[pair]
        for a in tokens:
            first, end, offset = (
                pairs.spans[a, 0],
                pairs.spans[a, 1],
                pairs.starts[a] - pairs.spans[a, 0],
            )
            for b in range(np.uint64(first), np.uint64(end)):
                chance = weights[np.uint64(offset + np.int64(b))]
                own[pairs.target_stems[b]] += chance
                source_totals[a] -= chance
            spans[a, 0] = used
            for b in range(reach[a, 0], reach[a, 1]):
                other = pairs.target_stems[np.uint64(b)]
                count = counts[other] - own[other] - theirs[np.uint64(b)]
                if first <= b < end:
                    count += weights[np.uint64(offset + b)]
                targets[np.uint64(used)], found[np.uint64(used)] = b, count
                used += count > 1e-3
            spans[a, 1] = used
            for b in range(np.uint64(first), np.uint64(end)):
                own[pairs.target_stems[b]] = 0
        total = np.float32(0)
        for a in tokens:
            for b in range(np.uint64(pairs.spans[a, 0]), np.uint64(pairs.spans[a, 1])):
                other = pairs.target_stems[b]
                total, by_stem[other] = total + counts[other], by_stem[other] + counts[other]
                target_totals[b] -= theirs[b]
                counts[other] = theirs[b] = 0
        for other in guesses.partners[stem]:
            total, by_stem[other] = total + counts[other], by_stem[other] + counts[other]
            counts[other] = 0
        for a in tokens:
            source_totals[a] += total
    for b in range(len(target_totals)):
        target_totals[b] += by_stem[pairs.target_stems[b]]
    return spans, targets[:used], found[:used], source_totals, target_totals
