"""The loops of the classic methods. Places count tokens from the start of a whole text."""

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Places, Ragged

Floats = NDArray[np.float64]
_FARTHEST = 100  # words from the diagonal at which a rival may stand
_LEAP = 3  # occurrences that one step of a warping path may advance
_MISS = 0.5  # nats for each occurrence that a step passes over


@kernel()
def without_repeats(text: Ragged, used: NDArray[np.bool_], size: int) -> Ids:
    """The words, with -1 for any that its sentence has had, and in sentences that are not used."""
    words, seen = np.full(len(text.values), -1, np.int32), np.full(size, -1)
    for sentence in np.flatnonzero(used):
        for at in range(text.starts[sentence], text.starts[sentence + 1]):
            if seen[text.values[at]] != sentence:
                words[at], seen[text.values[at]] = text.values[at], sentence
    return words


@kernel()
def count_partners(
    places: Ragged, firsts: Places, ends: Places, words: Ids, counts: Places, least: float
) -> tuple[Ids, Ids, Ids]:
    """Source word, target word and count. See ``count_near``."""
    both, met = np.zeros(len(counts), np.int32), np.empty(len(counts), np.int32)
    seen, found, size = np.full(len(counts), -1), np.empty((1024, 3), np.int32), 0
    for word in range(len(places.starts) - 1):
        own, distinct = places.values[places.starts[word] : places.starts[word + 1]], 0
        for place in own:
            for other in words[firsts[place] : ends[place]]:
                if other >= 0 and seen[other] != place:
                    if both[other] == 0:
                        met[distinct] = other
                        distinct += 1
                    seen[other] = place
                    both[other] += 1
        while size + distinct > len(found):
            found = np.concatenate((found, found))
        for other in np.sort(met[:distinct]):
            count, both[other] = min(both[other], counts[other]), 0
            if 2 * count >= least * (len(own) + counts[other]):
                found[size, 0], found[size, 1], found[size, 2] = word, other, count
                size += 1
    return found[:size, 0].copy(), found[:size, 1].copy(), found[:size, 2].copy()


@kernel()
def compete(source: Ragged, target: Ragged, rows: Ragged, scores: Floats) -> Places:
    """The target place of each source place, or -1. Among equals, the nearer pair wins."""
    partners, taken = np.full(len(source.values), -1), np.zeros(len(target.values), np.bool_)
    for pair in range(len(source.starts) - 1):
        first, size = source.starts[pair], source.starts[pair + 1] - source.starts[pair]
        start, end, cells = target.starts[pair], target.starts[pair + 1], []
        for own in range(first, first + size):
            row, row_end = rows.starts[source.values[own]], rows.starts[source.values[own] + 1]
            centre = start + (own - first + 0.5) * (end - start) / size
            for other in range(
                max(start, int(centre) - _FARTHEST), min(end, int(centre) + _FARTHEST)
            ):
                at = row + np.searchsorted(rows.values[row:row_end], target.values[other])
                if at < row_end and rows.values[at] == target.values[other]:
                    cells.append((-scores[at], abs(other + 0.5 - centre), own, other))
        cells.sort()
        for _, _, own, other in cells:
            if partners[own] < 0 and not taken[other]:
                partners[own], taken[other] = other, True
    return partners


@kernel()
def weigh_offsets(
    places: Ragged,
    windows: tuple[Places, Places, Places],
    words: Ids,
    rows: Ragged,
    translations: Floats,
    offsets: Floats,
) -> tuple[Floats, Floats, Places]:
    """One E step: the expected counts of translations and offsets, and each target's best source.

    The windows are each source place's first target place, its end, and its centre.
    """
    (firsts, ends, centres), reach = windows, len(offsets) // 2
    cell_of = np.zeros(words.max() + 1, np.int64)
    sums, tops, best = np.zeros(len(words)), np.zeros(len(words)), np.full(len(words), -1)
    pair_counts, offset_counts = np.zeros_like(translations), np.zeros_like(offsets)
    for summed in (False, True):
        for word in range(len(places.starts) - 1):
            for cell in range(rows.starts[word], rows.starts[word + 1]):
                cell_of[rows.values[cell]] = cell
            for own in places.values[places.starts[word] : places.starts[word + 1]]:
                for other in range(firsts[own], ends[own]):
                    if words[other] < 0:
                        continue
                    cell, offset = cell_of[words[other]], other - centres[own] + reach
                    chance = translations[cell] * offsets[offset]
                    if summed:
                        pair_counts[cell] += chance / sums[other]
                        offset_counts[offset] += chance / sums[other]
                    else:
                        sums[other] += chance
                        if chance > tops[other]:
                            tops[other], best[other] = chance, own
    return pair_counts, offset_counts, best


@kernel()
def warp(
    own: Floats, other: Floats, length: float, reach: float, slack: float
) -> tuple[float, Places]:
    """Dynamic time warping of two words' distances: the evidence in nats, and what is matched.

    The words' positions are on one scale of this ``length``, and only those within ``reach`` are
    matched. A step gains by how much better its two distances agree than they would by chance,
    allowing a share of ``slack``. After a passage that one text lacks, the path starts afresh.
    """
    firsts, ends = np.searchsorted(other, own - reach), np.searchsorted(other, own + reach)
    rows = np.cumsum(ends - firsts) - ends  # cell (i, j) is at rows[i] + j
    size = (ends - firsts).sum()
    gains, before = np.empty(size), np.empty(size, np.int64)
    matches = np.empty((size, 2), np.int64)
    usual = length / max(len(own), len(other))
    afresh, top, last = np.log(usual / (2 * reach)) - _MISS, 0.0, -1
    for i in range(len(own)):
        for j in range(firsts[i], ends[i]):
            cell = rows[i] + j
            matches[cell, 0], matches[cell, 1], gains[cell], before[cell] = i, j, afresh, -1
            if last >= 0 and matches[last, 1] < j:
                gains[cell], before[cell] = top + afresh, last
        for a in range(max(0, i - _LEAP), i):
            distance = own[i] - own[a]
            spread = 2 + min(slack * distance + 0.3 * distance**0.5, reach / 5)
            fit = np.log(min(usual, 3 * distance + 10 * spread) / (2 * spread))
            for j in range(firsts[i], ends[i]):
                for b in range(max(firsts[a], j - _LEAP), min(ends[a], j)):
                    gain = gains[rows[a] + b] + fit - _MISS * (i - a + j - b - 1)
                    gain -= abs(other[j] - other[b] - distance) / spread
                    if gain > gains[rows[i] + j]:
                        gains[rows[i] + j], before[rows[i] + j] = gain, rows[a] + b
        for cell in range(rows[i] + firsts[i], rows[i] + ends[i]):
            if gains[cell] > top:
                top, last = gains[cell], cell
    path = []
    while last >= 0:
        path.append(last)
        last = before[last]
    return top, matches[np.array(path[::-1], np.int64)]


@kernel()
def warp_pairs(
    places: tuple[Ragged, Ragged],
    positions: tuple[Floats, Floats],
    words: tuple[Ids, Ids],
    reach: float,
    slack: float,
) -> tuple[Floats, Places]:
    """Each pair's evidence, and a row for each match: the pair, and a place in each text."""
    (source, target), evidence, size = places, np.empty(len(words[0])), 0
    found = np.empty((1024, 3), np.int64)
    for pair in range(len(evidence)):
        own = source.values[source.starts[words[0][pair]] : source.starts[words[0][pair] + 1]]
        other = target.values[target.starts[words[1][pair]] : target.starts[words[1][pair] + 1]]
        evidence[pair], path = warp(
            positions[0][own], positions[1][other], len(positions[1]), reach, slack
        )
        while size + len(path) > len(found):
            found = np.concatenate((found, found))
        for i, j in path:
            found[size, 0], found[size, 1], found[size, 2] = pair, own[i], other[j]
            size += 1
    return evidence, found[:size]
