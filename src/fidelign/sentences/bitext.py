"""Pairs of documents as the methods see them: sentences numbered across all the documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fidelign.core.alignment import Bead
from fidelign.core.document import Document
from fidelign.lexical.ragged import Places, offsets
from fidelign.sentences.lattice import Path, rising


@dataclass(frozen=True)
class Text:
    """One language. Blank segments are not sentences, and are left out."""

    sentences: list[str]
    firsts: Places  # each document's first sentence, then the total
    numbers: list[Places]  # for each document, its sentences' numbers among its segments
    paragraph_ends: NDArray[np.bool_]


class Bitext:
    """Both languages, and the caller's anchors.

    Anchors that could lie on one path are ``pins``: the lattice is cut around them. The sentences
    of any others are left out, like blank ones.
    """

    def __init__(
        self, pairs: Sequence[tuple[Document, Document]], anchors: Sequence[Sequence[Bead]] = ()
    ) -> None:
        self.pairs, self._anchors = pairs, anchors or [()] * len(pairs)
        on_path = [on_one_path(*each) for each in zip(pairs, self._anchors, strict=True)]
        aside = [set(own) - set(kept) for own, kept in zip(self._anchors, on_path, strict=True)]
        self.texts = self.source, self.target = tuple(
            _text(
                [pair[side] for pair in pairs],
                [{number for bead in beads for number in _side(bead, side)} for beads in aside],
            )
            for side in (0, 1)
        )
        self.pins = [
            np.hstack(
                [
                    text.firsts[pair] + np.searchsorted(text.numbers[pair], _spans(beads, side))
                    for side, text in enumerate(self.texts)
                ]
            )
            for pair, beads in enumerate(on_path)
        ]

    def __len__(self) -> int:
        return len(self.pairs)

    def only(self, pairs: Sequence[int]) -> "Bitext":
        """Some of the pairs, with their sentences numbered afresh."""
        return Bitext([self.pairs[n] for n in pairs], [self._anchors[n] for n in pairs])

    def is_anchored(self, pair: int) -> bool:
        """Whether the caller has said that something in this pair matches."""
        return any(bead.source and bead.target for bead in self._anchors[pair])

    def corners(self, pair: int) -> Places:
        """The first and the last cell of a pair's lattice."""
        return np.column_stack([text.firsts[pair : pair + 2] for text in self.texts])

    def beads(self, pair: int, path: Path) -> list[Bead]:
        """A path's beads and the anchors, in the documents' own numbers and in the source's order.

        A blank segment is part of the bead around it, or else a bead alone.
        """
        anchors, sides, blanks = self._anchors[pair], [], []
        for side, text in enumerate(self.texts):
            anchored = {number for bead in anchors for number in _side(bead, side)}
            numbers = text.numbers[pair].tolist()
            spans = (path.beads[:, 2 * side : 2 * side + 2] - text.firsts[pair]).tolist()
            own = [tuple(range(numbers[a], numbers[b - 1] + 1)) if b > a else () for a, b in spans]
            if anchored:
                own = [tuple(n for n in each if n not in anchored) for each in own]
            sides.append(own)
            blanks.append(
                set(range(len(self.pairs[pair][side].segments))).difference(anchored, *own)
            )
        beads = list(map(Bead, *sides, path.values.tolist()))
        beads += [Bead(bead.source, bead.target, 1.0) for bead in anchors]
        beads += [Bead((number,), (), 1.0) for number in blanks[0]]
        beads += [Bead((), (number,), 1.0) for number in blanks[1]]
        return _in_reading_order(beads, len(self.pairs[pair][0].segments))


def _side(bead: Bead, side: int) -> tuple[int, ...]:
    return bead.target if side else bead.source


def _spans(beads: Sequence[Bead], side: int) -> Places:
    sides = [_side(bead, side) for bead in beads]
    return np.array([(own[0], own[-1] + 1) for own in sides], np.int64).reshape(-1, 2)


def on_one_path(pair: tuple[Document, Document], anchors: Sequence[Bead]) -> list[Bead]:
    """The most of these beads that have text on both sides, skip no segment and do not cross."""

    def is_plain(numbers: tuple[int, ...], document: Document) -> bool:
        text = any(document.segments[number] for number in numbers)
        return text and numbers[-1] - numbers[0] == len(numbers) - 1

    plain = sorted(bead for bead in anchors if all(map(is_plain, bead[:2], pair)))
    return [plain[n] for n in rising(_spans(plain, 1)[:, 0], np.ones(len(plain), np.float32))]


def _text(documents: Sequence[Document], left_out: Sequence[set[int]]) -> Text:
    sentences, numbers, paragraph_ends = [], [], []
    for document, skipped in zip(documents, left_out, strict=True):
        kept = [n for n, text in enumerate(document.segments) if text and n not in skipped]
        sentences += [document.segments[n] for n in kept]
        numbers.append(np.array(kept, np.int64))
        paragraph_ends += [n in document.paragraph_ends for n in kept]
    firsts = offsets(np.array([len(kept) for kept in numbers]))
    return Text(sentences, firsts, numbers, np.array(paragraph_ends, np.bool_))


def _in_reading_order(beads: list[Bead], end: int) -> list[Bead]:
    """By source. A target leftover stands before the bead that holds the next target sentence."""
    places = [(bead.source[0], 1, 0, bead) for bead in beads if not bead.target]
    for bead in sorted((bead for bead in beads if bead.target), key=lambda bead: -bead.target[0]):
        end = bead.source[0] if bead.source else end
        places.append((end, 0, bead.target[0], bead))
    return [place[-1] for place in sorted(places)]
