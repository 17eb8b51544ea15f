"""All that the phrase-based engine has learnt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fidelign.core.corpus import Languages
from fidelign.lexical.corpus import fold
from fidelign.lexical.ragged import Ids
from fidelign.ngrams.automaton import Automaton
from fidelign.ngrams.grams import FIRST_WORD, Grams
from fidelign.phrase.lexicon import Lexicon
from fidelign.phrase.spacing import Spacing
from fidelign.phrase.table import PhraseTable

_SAMPLE = 100_000  # forms of the table, which is in no order that matters


@dataclass(frozen=True)
class PhraseModel:
    """Target words are numbered as their forms first occur; in ``grams``, from FIRST_WORD."""

    languages: Languages
    source_words: list[str]
    target_forms: list[str]
    table: PhraseTable
    lexicon: Lexicon
    grams: Grams
    spacing: Spacing
    capitals: tuple[float, float]  # each side's share of sentences that start with one
    doubtful: frozenset[str]  # forms that keep their capital only if their source has one

    @cached_property
    def automaton(self) -> Automaton:
        return Automaton(self.grams)

    @cached_property
    def form_words(self) -> list[str]:
        """Each target form's word."""
        return list(map(fold, self.target_forms))

    @cached_property
    def apostrophe(self) -> str:
        """The one that the target's phrases mostly have."""
        times = np.bincount(self.table.forms[:_SAMPLE], minlength=len(self.target_forms))
        return max("'’", key=lambda mark: times[[mark in own for own in self.target_forms]].sum())

    @cached_property
    def target_numbers(self) -> dict[str, int]:
        """Each target word's number in the language model."""
        return {word: n for n, word in enumerate(dict.fromkeys(self.form_words), FIRST_WORD)}

    @cached_property
    def form_numbers(self) -> Ids:
        """The same for each form."""
        return np.array([self.target_numbers[word] for word in self.form_words], np.int32)
