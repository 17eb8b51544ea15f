"""Pairs of documents as arrays. Each language's sentences are numbered across all documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fidelign.core.alignment import Bead
from fidelign.core.document import Document
from fidelign.sentences.evidence import boundaries
from fidelign.sentences.evidence.lengths import rarity
from fidelign.sentences.lattice import LONGEST, Path
from fidelign.words import lexicon
from fidelign.words.ragged import Ids, Places, Ragged, Scores, offsets
from fidelign.words.stems import find_stems


@dataclass(frozen=True)
class Side:
    """One language. Blank segments are not sentences, and are left out."""

    documents: Sequence[Document]
    firsts: Places  # each document's first sentence, then the total
    numbers: Places  # each sentence's number among its document's segments
    ends: Places  # the length of all the text before each boundary
    rarity: Scores  # of each span's length
    kinds: Ids  # of each boundary
    index: lexicon.Index

    def segment_numbers(self, document: int, spans: Places) -> Iterator[tuple[range, range]]:
        """The blank segments before each span, and its own; lastly the blanks that are left."""
        first, end = self.firsts[document : document + 2]
        numbers, reached = self.numbers[first:end].tolist(), 0
        for start, stop in (spans - first).tolist():
            own = range(numbers[start], numbers[stop - 1] + 1) if stop > start else range(0)
            yield range(reached, own.start), own
            reached = max(reached, own.stop)
        yield range(reached, len(self.documents[document].segments)), range(0)


class Bitext:
    """Everything about the documents that does not depend on how they align."""

    def __init__(self, pairs: Sequence[tuple[Document, Document]]) -> None:
        sources, targets = zip(*pairs, strict=True)
        source, target = (
            [text for document in side for text in document.segments if text]
            for side in (sources, targets)
        )
        self.stems = stems = find_stems(source, target)
        self.source = self._side(sources, source, stems.source, stems.source_lengths)
        self.target = self._side(targets, target, stems.target, stems.target_lengths)

    def __len__(self) -> int:
        return len(self.source.documents)

    def corners(self, pair: int) -> Places:
        """The first and the last cell of a pair's lattice."""
        return np.column_stack(
            [side.firsts[pair : pair + 2] for side in (self.source, self.target)]
        )

    def beads(self, pair: int, path: Path) -> list[Bead]:
        """A path in the documents' own numbers. A blank segment between beads is a bead alone."""
        sources = self.source.segment_numbers(pair, path.beads[:, :2])
        targets = self.target.segment_numbers(pair, path.beads[:, 2:])
        beads = []
        for (source_blanks, source), (target_blanks, target), confidence in zip(
            sources, targets, [*path.values.tolist(), None], strict=True
        ):
            beads += [Bead((number,), (), 1.0) for number in source_blanks]
            beads += [Bead((), (number,), 1.0) for number in target_blanks]
            if source or target:
                beads.append(Bead(tuple(source), tuple(target), confidence))
        return beads

    def _side(
        self, documents: Sequence[Document], sentences: list[str], bags: Ragged, lengths: Places
    ) -> Side:
        numbers = [np.flatnonzero([bool(text) for text in each.segments]) for each in documents]
        paragraph_ends = [
            np.isin(kept, list(document.paragraph_ends))
            for kept, document in zip(numbers, documents, strict=True)
        ]
        ends = offsets(np.maximum(lengths, 1))
        return Side(
            documents,
            offsets(np.array([len(kept) for kept in numbers])),
            np.concatenate(numbers),
            ends,
            rarity(ends, LONGEST),
            boundaries.classify(sentences, np.concatenate(paragraph_ends)),
            lexicon.index(bags, len(self.stems.kinds)),
        )
