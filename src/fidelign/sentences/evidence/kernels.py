"""Compiled loops that find evidence.

A bead that starts outside the band gets a meaningless score. The searches never read it.
"""

import math

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.lexical.kernels import UNCOUNTED
from fidelign.lexical.lexicon import Index, Translations
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores
from fidelign.sentences.band import Band

_FACTORS = 28  # each is under 1e11, so their product fits a float
COMMONEST = 0.05  # a stem in more of the sentences than this costs much time and says little
_FEW = 100  # sentences more, so that a short text loses no stem
_STRAYS = 0.1  # the share of boundaries inside beads that face no pause


@kernel(error_model="numpy", fastmath=True)
def set_scores(
    table: Scores,
    band: Band,
    shapes: Places,
    priors: Scores,
    source: tuple[Scores, Ids, Places],
    target: tuple[Scores, Ids, Places],
    agreement: Scores,
    ratio: float,
    weight: float,
) -> None:
    """Score each bead by its shape, its two spans, the boundaries at its end and its lengths.

    A side has a score [i, a] for the ``a`` sentences before boundary i, or [i, 0] for the last as
    a leftover; each boundary's kind; and the length before it. Lengths x and y are brought to one
    scale, and cost ``weight`` times |x - y| / sqrt(x + y).
    """
    top, low, high, starts = band
    source_spans, source_kinds, source_ends = source
    target_spans, target_kinds, target_ends = target
    stretch, most = math.sqrt(ratio), source_spans.shape[1]
    x, y = np.empty(most, np.float32), np.empty(most, np.float32)
    for row in range(top, top + len(low)):
        for span in range(most):
            x[span] = (source_ends[row] - source_ends[max(row - span, 0)]) * stretch
        for column in range(low[row - top], high[row - top]):
            cell = starts[row - top] + column - low[row - top]
            for span in range(most):
                y[span] = (target_ends[column] - target_ends[max(column - span, 0)]) / stretch
            table[cell, 0] = priors[0] + source_spans[row, 0]
            table[cell, 1] = priors[1] + target_spans[column, 0]
            ending = agreement[source_kinds[row], target_kinds[column]]
            for shape in range(2, len(shapes)):
                a, b = np.uint64(shapes[shape, 0]), np.uint64(shapes[shape, 1])
                deviation = abs(x[a] - y[b]) / np.sqrt(x[a] + y[b] + np.float32(1))
                own = priors[shape] + source_spans[row, a] + target_spans[column, b]
                table[cell, shape] = own + ending - weight * deviation


@kernel(inline="always")
def _seek(values: Ids, first: int, end: int, wanted: int) -> int:
    """The first place in a sorted range whose value is at least ``wanted``."""
    while first < end:
        middle = (first + end) >> 1
        if values[middle] < wanted:
            first = middle + 1
        else:
            end = middle
    return first


@kernel(inline="always")
def _chance(count: float, total: float, link: int, partner: int) -> float:
    """P(partner | stem), leaving out what this very occurrence added to the counts."""
    return max(count - (link == partner), 0.0) / (total - (link != UNCOUNTED))


@kernel(error_model="numpy", fastmath=True)
def add_words(
    table: Scores,
    band: Band,
    shapes: Places,
    side: int,
    reach: tuple[int, Places, Places],
    bags: Ragged,
    translations: Translations,
    other: Index,
    weight: float,
) -> None:
    """Add how much better one side's stems predict the bead's other side than chance does.

    A stem w and a span S give log(1 - sum_v p(v|w) + sum_{v in S} p(v|w) / (|S| rate(v))).
    ``side`` is 0 for the source's stems and 1 for the target's, and ``reach`` is the band as that
    side sees it.
    """
    top, low, _, starts = band
    first_end, reach_low, reach_high = reach
    (partners, entries), counts, totals, links = translations
    (_, sizes), (postings, bounds) = other
    most = 1
    for shape in range(len(shapes)):
        most = max(most, shapes[shape, 0], shapes[shape, 1])
    commonest = COMMONEST * len(sizes) + _FEW
    last_end = first_end + len(reach_low) - 1
    cursors = np.zeros(len(totals), np.int64)  # each stem's first posting not yet passed, plus 1
    for sentence in range(max(first_end - most, 0), last_end):
        # The other side's sentences that can share a bead with this one.
        left = max(reach_low[max(sentence + 1 - first_end, 0)] - most, 0)
        right = reach_high[min(sentence + most, last_end) - first_end] - 1
        width = right - left + 1
        inverse_size, product = np.empty((width, most)), np.ones((width, most))  # by end and size
        logs, lift = np.zeros((width, most)), np.zeros(most + width)
        for end in range(width):
            for span in range(most):
                stems = sizes[left + end] - sizes[max(left + end - span - 1, 0)]
                inverse_size[end, span] = 1 / (stems + 1)
        missed, last = 1.0, bags.starts[sentence + 1] - 1
        for at in range(bags.starts[sentence], last + 1):
            stem, miss, first_hit, last_hit = bags.values[at], 1.0, width, -most
            for entry in range(entries[stem], entries[stem + 1]):
                partner = partners[entry]
                chance = _chance(counts[entry], totals[stem], links[at], partner)
                first, stop = bounds[partner], bounds[partner + 1]
                if chance < 0.02 or stop - first > commonest:
                    continue
                miss -= chance
                posting = cursors[partner] - 1
                if posting < 0:
                    posting = _seek(postings, first, stop, left)
                while posting < stop and postings[posting] < left:
                    posting += 1
                cursors[partner] = posting + 1
                while posting < stop and postings[posting] < right:
                    end = postings[posting] + 1 - left
                    lift[most + end] += chance * sizes[-1] / (stop - first)
                    first_hit, last_hit = min(first_hit, end), max(last_hit, end)
                    posting += 1
            missed, scale = missed * miss, 1 / miss
            for end in range(first_hit, min(last_hit + most, width)):
                running, at_end = 0.0, np.uint64(end)
                for span in range(most):
                    running += lift[np.uint64(most + end - span)] * scale
                    size = np.uint64(span)
                    product[at_end, size] *= 1 + running * inverse_size[at_end, size]
            for end in range(first_hit, last_hit + 1):
                lift[most + end] = 0
            # Ratios are multiplied up, and a logarithm is taken only before they could overflow.
            if (last - at) % _FACTORS == 0:
                for end in range(width):
                    for span in range(most):
                        logs[end, span] += weight * math.log(product[end, span] * missed)
                        product[end, span] = 1
                missed = 1.0

        for shape in range(2, len(shapes)):
            own, span = shapes[shape, side], shapes[shape, 1 - side] - 1
            for own_end in range(max(sentence + 1, first_end), min(sentence + own, last_end) + 1):
                for end in range(reach_low[own_end - first_end], reach_high[own_end - first_end]):
                    row, column = (end - top, own_end) if side else (own_end - top, end)
                    table[starts[row] + column - low[row], shape] += logs[end - left, span]


@kernel()
def likeliest_partners(
    top: int,
    expected: Places,
    left: int,
    right: int,
    bags: Ragged,
    translations: Translations,
    other: Index,
    reach: int,
) -> tuple[Places, Scores]:
    """For each sentence from ``top``, the one in [left, right) that its rarer stems point to.

    Returns it and the evidence, in nats. Only the ``reach`` occurrences of a translation on either
    side of the ``expected`` place are heard, which keeps the work linear.
    """
    (partners, entries), counts, totals, links = translations
    postings, bounds = other.postings
    sentences = len(other.bags.starts) - 1
    best, evidence = np.zeros(len(expected), np.int64), np.zeros(len(expected), np.float32)
    votes, voted = np.zeros(right - left), np.empty(right - left, np.int64)
    for row in range(len(expected)):
        count = 0
        for at in range(bags.starts[top + row], bags.starts[top + row + 1]):
            stem = bags.values[at]
            for entry in range(entries[stem], entries[stem + 1]):
                first, end = bounds[partners[entry]], bounds[partners[entry] + 1]
                chance = _chance(counts[entry], totals[stem], links[at], partners[entry])
                if chance < 0.1 or chance * sentences < 4 * (end - first):
                    continue
                vote = math.log(chance * sentences / (end - first))
                middle = _seek(postings, first, end, expected[row])
                for sentence in postings[max(middle - reach, first) : min(middle + reach, end)]:
                    if left <= sentence < right:
                        if votes[sentence - left] == 0:
                            voted[count], count = sentence, count + 1
                        votes[sentence - left] += vote
        most = 0.0
        for sentence in voted[:count]:
            score = votes[sentence - left] - 1e-7 * abs(sentence - expected[row])  # ties: nearest
            if score > most:
                most, best[row], evidence[row] = score, sentence, votes[sentence - left]
            votes[sentence - left] = 0
    return best, evidence


@kernel(error_model="numpy")
def face_boundaries(
    spans: Places, ends: Places, others: Places, other_ends: Places, held: Places, pauses: Places
) -> Scores:
    """[3, bead]: how the boundaries inside one side of each bead face the other side.

    The rows are the log-ratio that they face its pauses, their nearness to its boundaries, and how
    many can face neither. ``held`` is the range of those pauses.
    """
    found, rate = np.zeros((3, len(spans)), np.float32), len(pauses) / other_ends[-1]
    for bead in range(len(spans)):
        first, end, left, right = spans[bead, 0], spans[bead, 1], others[bead, 0], others[bead, 1]
        x, y = ends[end] - ends[first], other_ends[right] - other_ends[left]
        for boundary in range(first + 1, end):
            share, length = (ends[boundary] - ends[first]) / x, (x + y) / 2
            scale = (1 + 1.4 * math.sqrt(4 * length * share * (1 - share))) / length * y
            facing, density = other_ends[left] + share * y, 0.0
            for pause in range(held[bead, 0], held[bead, 1]):
                density += math.exp(-abs(pauses[pause] - facing) / scale) / (2 * scale * rate)
            found[0, bead] += math.log(_STRAYS + (1 - _STRAYS) * density)
            for other in range(left + 1, right):
                found[1, bead] += math.exp(-abs(other_ends[other] - facing) / scale)
        count = held[bead, 1] - held[bead, 0]
        found[2, bead] = max(end - first - (right - left) - count, 0)
    return found
