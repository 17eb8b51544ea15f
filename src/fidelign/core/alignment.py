"""Beads, and the alignment of two documents."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fidelign.core.corpus import SentencePair, Unit
from fidelign.core.document import Document
from fidelign.core.markup import renumber
from fidelign.core.spacing import join


class Bead(NamedTuple):
    """Segments that translate each other, numbered from 0. One side is empty for a leftover."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    confidence: float | None = None


class Relatedness(NamedTuple):
    """The log-odds that two documents are translations, and how firmly their words are linked.

    The odds are infinite where the user has said so, or the method cannot judge.
    """

    odds: float = math.inf
    firmness: float = 0.0


@dataclass(frozen=True)
class Alignment:
    """Two documents, and beads in reading order that hold each of their segments once.

    The ``untranslated`` beads have the same prose on both sides.
    """

    source: Document
    target: Document
    beads: list[Bead]
    untranslated: frozenset[Bead] = frozenset()
    relatedness: Relatedness = field(default_factory=Relatedness)

    def matches(
        self, min_confidence: float = 0.0, keep_untranslated: bool = False
    ) -> Iterator[Bead]:
        """The beads with two sides and at least this confidence."""
        dropped = not keep_untranslated and self.untranslated
        for bead in self.beads:
            sure = bead.confidence is None or bead.confidence >= min_confidence
            if bead.source and bead.target and sure and not (dropped and bead in dropped):
                yield bead

    def units(self, min_confidence: float = 0.0, keep_untranslated: bool = False) -> Iterator[Unit]:
        """A unit for each of ``matches``. Tags that answer each other have one number."""
        for bead in self.matches(min_confidence, keep_untranslated):
            source, target = self.source.segment(bead.source), self.target.segment(bead.target)
            if target.tags:
                target = target._replace(tags=renumber(source.tags, target.tags))
            yield Unit(source, target, bead.confidence)

    def pairs(
        self, min_confidence: float = 0.0, keep_untranslated: bool = False
    ) -> Iterator[SentencePair]:
        """The text of each of ``matches``."""
        source, target = self.source.segments, self.target.segments
        for bead in self.matches(min_confidence, keep_untranslated):
            yield SentencePair(
                join([source[n] for n in bead.source]),
                join([target[n] for n in bead.target]),
                bead.confidence,
            )
