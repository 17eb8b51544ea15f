"""Everything about the documents that does not depend on how they align."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fidelign.lexical import lexicon
from fidelign.lexical.guesses import KnownWords, guess_translations
from fidelign.lexical.names import sound_alikes
from fidelign.lexical.ragged import Places, Ragged, Scores
from fidelign.lexical.stems import Layout, find_stems
from fidelign.sentences.bitext import Bitext, Text
from fidelign.sentences.evidence.boundaries import Boundaries, classify
from fidelign.sentences.evidence.lengths import rarity
from fidelign.sentences.lattice import LONGEST


@dataclass(frozen=True)
class Side:
    """One language."""

    ends: Places  # the length of all the text before each boundary
    rarity: Scores  # of each span's length
    boundaries: Boundaries
    index: lexicon.Index
    hashes: Places  # of each sentence's text


class Clues:
    """The sentences as arrays, and the first guesses at what their words mean."""

    def __init__(self, bitext: Bitext, lists: Iterable[KnownWords] = ()) -> None:
        self.bitext = bitext
        self.stems = stems = find_stems(bitext.source.sentences, bitext.target.sentences)
        names = sound_alikes(bitext.source.sentences, bitext.target.sentences)
        self.guesses = guess_translations(stems, [names, *lists])
        self.source = self._side(bitext.source, stems.source, stems.layouts[0])
        self.target = self._side(bitext.target, stems.target, stems.layouts[1])

    def translated(self, beads: Places) -> Places:
        """The two-sided beads that are not copies. A copy says nothing about the two languages."""
        return beads.compress(self.source.hashes[beads[:, 0]] != self.target.hashes[beads[:, 2]], 0)

    def _side(self, text: Text, bags: Ragged, layout: Layout) -> Side:
        return Side(
            layout.ends,
            rarity(layout.ends, LONGEST),
            classify(text.sentences, text.paragraph_ends, text.firsts),
            lexicon.index(bags, len(self.stems.kinds)),
            np.fromiter(map(hash, text.sentences), np.int64),
        )
