"""How well each word explains each word of the other side: P(f | e) / P(f), in both directions.

A word's counts back off to its longer stem's, those to its shorter stem's, and those to spelling.
A pair's own links are left out of the counts that judge it, so that a rare word cannot keep
whatever it once collected.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from fidelign.core.compilation import kernel
from fidelign.lexical.linking.arrays import Pieces, Settings, Soft, Table
from fidelign.lexical.linking.traits import LEVELS, Traits
from fidelign.lexical.ragged import Ids, Places, Scores

F, U = np.float32, np.uint64


def _count_bits(_: Any, value: Any) -> Any:
    return value(value), lambda context, builder, signature, given: builder.ctpop(given[0])


_bits: Any = intrinsic(_count_bits)


@kernel(inline="always")
def _find(keys: Ids, first: np.uint64, mask: np.uint64, key: int) -> np.uint64:
    """The slot that has the key, or else the empty one where it belongs."""
    slot = (U(key) * U(0x9E3779B97F4A7C15) >> U(40)) & mask
    while keys[first + slot] != key and keys[first + slot] >= 0:
        slot = (slot + U(1)) & mask
    return first + slot


@kernel()
def hash_rows(starts: Places, partners: Ids, counts: Scores, room: Places) -> tuple[Ids, Scores]:
    """Spread each row over its ``room``, whose size is a power of two."""
    keys, values = np.full(room[-1], -1, np.int32), np.zeros(room[-1], np.float32)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            slot = _find(keys, U(room[row]), U(room[row + 1] - room[row] - 1), partners[at])
            keys[slot], values[slot] = partners[at], counts[at]
    return keys, values


@kernel(error_model="numpy", fastmath=True)
def emit(
    source: Traits, target: Traits, table: Table, pieces: Pieces, own: Soft, settings: Settings
) -> Scores:
    """Four rows of cells: both directions' odds, the two words' links, and their likeness."""
    found = np.empty((4, pieces.cells[-1]), np.float32)
    longest = (pieces.spans[:, 1::2] - pieces.spans[:, ::2]).max()
    mine, sums = np.zeros(longest**2, np.float32), np.empty((4, longest), np.float32)
    groups = np.empty((4, longest), np.int32)
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        words, others = pieces.source[a:b], pieces.target[c:d]
        first, end = pieces.cells[piece], pieces.cells[piece + 1]
        onward, back, links = found[0, first:end], found[1, first:end], found[2, first:end]
        _spell(source, target, words, others, settings, onward, back, found[3, first:end], sums[0])
        links[:] = 1
        m = U(len(others))
        for level in range(LEVELS):
            prior, discount = F(settings.priors[level]), F(settings.discount)
            _group(source.groups, words, level, groups[0], groups[1])
            _group(target.groups, others, level, groups[2], groups[3])
            sums[:2] = 0
            for at in range(own.starts[piece], own.starts[piece + 1]):
                i, j = groups[1, own.rows[at]], groups[3, own.columns[at]]
                sums[0, i] += own.chances[at]
                sums[1, j] += own.chances[at]
                mine[i * len(others) + j] += own.chances[at]
            for j in range(m):
                rest = table.target_totals[groups[2, j]] - sums[1, groups[3, j]]
                sums[2, j] = F(1) / (max(rest, F(0)) + prior)
                sums[3, j] = target.rarities[groups[2, j]]
            for i in range(len(words)):
                group = groups[0, i]
                rest = table.source_totals[group] - sums[0, groups[1, i]]
                share, rarity = F(1) / (max(rest, F(0)) + prior), source.rarities[group]
                start = U(table.starts[group])
                mask = U(table.starts[group + 1] - table.starts[group] - 1)
                row, own_row = U(i) * m, U(groups[1, i]) * m
                for j in range(m):
                    if links[row + j] > 0:  # words are not linked unless their stems are
                        count = table.counts[_find(table.keys, start, mask, groups[2, j])]
                        links[row + j] = max(count - mine[own_row + U(groups[3, j])], F(0))
                for j in range(m):
                    count = links[row + j] ** 2 / (links[row + j] + discount)
                    onward[row + j] = (count * sums[3, j] + prior * onward[row + j]) * share
                    back[row + j] = (count * rarity + prior * back[row + j]) * sums[2, j]
            for at in range(own.starts[piece], own.starts[piece + 1]):
                mine[groups[1, own.rows[at]] * len(others) + groups[3, own.columns[at]]] = 0
    return found


@kernel(inline="always")
def _group(table: Ids, words: Ids, level: int, groups: Ids, firsts: Ids) -> None:
    """Each word's group, and the first place in the sentence with that group."""
    for place, word in enumerate(words):
        groups[place], first = table[word, level], 0
        while groups[first] != groups[place]:
            first += 1
        firsts[place] = first


@kernel(error_model="numpy", fastmath=True, inline="always")
def _spell(
    source: Traits, target: Traits, words: Ids, others: Ids, settings: Settings,
    onward: Scores, back: Scores, likeness: Scores, spare: Scores,
) -> None:  # fmt: skip
    """The last resort: words that are spelt alike, and that are alike in being rare."""
    least, cognate, m = F(settings.least_likeness), F(settings.cognate), U(len(others))
    for j in range(m):
        spare[j] = target.novelties[others[j]]
    for i, word in enumerate(words):
        spelling, novelty, row = source.spellings[word], source.novelties[word], U(i) * m
        for j in range(m):
            other = target.spellings[others[j]]
            shared, total = _bits(spelling & other), _bits(spelling) + _bits(other)
            likeness[row + j] = F(np.int32(2 * shared * (shared > 1))) / F(np.int32(total) + 1)
        for j in range(m):
            odds = F(1) + cognate * (max(likeness[row + j] - least, F(0)) / (F(1) - least)) ** 2
            onward[row + j], back[row + j] = odds * spare[j], odds * novelty
