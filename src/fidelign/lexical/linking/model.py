"""What the word aligner has learnt, and the chances that this gives to links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fidelign.lexical.linking import emissions, paths
from fidelign.lexical.linking.arrays import JUMPS, REACH, Moves, Pieces, Settings, Soft, Table
from fidelign.lexical.linking.counting import sum_pairs, sum_triples
from fidelign.lexical.linking.traits import CLASSES, LEVELS, Traits
from fidelign.lexical.ragged import Ragged, Scores, offsets

_FAR = 6  # places that share the longest kind of jump
_FEW = 3  # tokens that the overall share without a link is worth beside a word's own


class Counts(NamedTuple):
    """All that is learnt. The last two have a part for each direction."""

    partners: Ragged  # each source word's target words
    links: Scores  # with each of those
    jumps: tuple[Scores, Scores]
    linked: tuple[Scores, Scores]  # of target words, and then of source words


class Cells(NamedTuple):
    """For each pair of words in some pieces."""

    onward: Scores  # the chance that the source word explains the target word
    back: Scores
    evidence: Scores  # as ``emit`` gives it


@dataclass(frozen=True)
class Model:
    """Counts in the form that the kernels need. Without ``moves``, words keep to the diagonal."""

    traits: tuple[Traits, Traits]
    table: Table
    moves: tuple[Moves, Moves] | None
    settings: Settings

    @classmethod
    def of(
        cls, counts: Counts, traits: tuple[Traits, Traits], settings: Settings, jumping: bool = True
    ) -> "Model":
        """The model that these counts make likeliest."""
        onward, back = (_moves(counts.jumps[n], counts.linked[n], settings) for n in (0, 1))
        return cls(traits, _table(counts, *traits), (onward, back) if jumping else None, settings)

    def weigh(self, pieces: Pieces, own: Soft) -> Scores:
        """The evidence for each cell, apart from the pieces' ``own`` part of the counts."""
        return emissions.emit(*self.traits, self.table, pieces, own, self.settings)

    def chances(self, evidence: Scores, pieces: Pieces, last: Soft) -> Cells:
        """Both directions' chances."""
        ways, settings = (pieces, pieces.turned()), self.settings
        classes = self.traits[0].classes, self.traits[1].classes
        onward, back = (
            paths.walk(
                evidence[n],
                bool(n),
                ways[n],
                last.turned() if n else last,
                (classes[n], classes[1 - n]),
                self.moves[n],
                settings,
            )
            if self.moves
            else paths.near_diagonal(evidence[n], bool(n), ways[n], settings)
            for n in (0, 1)
        )
        return Cells(onward, back, evidence)

    def agree(self, cells: Cells, pieces: Pieces, grain: float, seed: int) -> Soft:
        """The links to learn from."""
        settings = self.settings
        blend = (
            (settings.softness, settings.dissent) if self.moves else (settings.first_softness, 0.0)
        )
        return paths.agree(cells.onward, cells.back, pieces, *blend, grain, seed)


def count(chunks: Sequence[tuple[Pieces, Soft]], traits: tuple[Traits, Traits]) -> Counts:
    """Sum up the links of some chunks."""
    classes, sizes = [each.classes for each in traits], [len(each.classes) for each in traits]
    onward, back = (np.zeros((3, CLASSES + 1, JUMPS), np.float32) for _ in range(2))
    targets, sources = (np.zeros((2, size), np.float32) for size in sizes[::-1])
    for pieces, soft in chunks:
        paths.count_jumps(pieces, soft, (classes[0], classes[1]), onward, targets)
        paths.count_jumps(pieces.turned(), soft.turned(), (classes[1], classes[0]), back, sources)
    return Counts(*sum_pairs(chunks, *sizes), (onward, back), (targets, sources))


def _table(counts: Counts, source: Traits, target: Traits) -> Table:
    """The links of words, and those of their stems."""
    words = np.repeat(np.arange(len(counts.partners.starts) - 1), np.diff(counts.partners.starts))
    rows, columns = source.groups[words].ravel(), target.groups[counts.partners.values].ravel()
    links, sizes = counts.links.repeat(LEVELS), (len(source.rarities), len(target.rarities))
    totals = [
        np.bincount(own, links, size).astype(np.float32)
        for own, size in zip((rows, columns), sizes, strict=True)
    ]
    (partners, starts), sums = sum_triples(rows, columns, links, *sizes)
    room = offsets(2 ** np.ceil(np.log2(2 * np.diff(starts) + 1)).astype(np.int64))
    return Table(room, *emissions.hash_rows(starts, partners, sums, room), *totals)


def _moves(jumps: Scores, linked: Scores, settings: Settings) -> Moves:
    usual = jumps[0].sum(0) + 5 * 0.6 ** abs(np.arange(JUMPS) - REACH - 1)
    usual /= usual.sum()
    shares = (jumps + settings.smoothing * usual) / (
        jumps.sum(2, keepdims=True) + settings.smoothing
    )
    leaving, reaching, writing = (
        (shares / usual) ** np.reshape(settings.powers, (3, 1, 1))
    ).astype(np.float32)
    usual[[0, -1]] /= _FAR
    usual += settings.flatness * (1 / JUMPS - usual)
    tokens, alone = linked[0], linked[0] - linked[1]
    overall = (alone.sum() + 1) / (tokens.sum() + 2)
    odds = (alone / overall + _FEW) / (linked[1] / (1 - overall) + _FEW)
    nulls = (settings.null * odds**settings.own_null).astype(np.float32)
    return Moves(usual.astype(np.float32), leaving, reaching, writing, nulls)
