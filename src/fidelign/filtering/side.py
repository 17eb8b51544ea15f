"""One language of a shard, with sums over each sentence's tokens."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.corpus import Text
from fidelign.lexical.ragged import Places

Values = NDArray[np.float64]
Features = dict[str, Values]  # a value for each pair


class Side:
    """Arrays have a value for each token, unless they say otherwise."""

    def __init__(self, text: Text) -> None:
        self.text, self.sentences = text, text.sentences()
        self.sizes = np.diff(self.sentences.starts)  # for each sentence
        self.holders = np.repeat(np.arange(len(text)), self.sizes)

    def by_word(self, function: Callable[[str], object]) -> Values:
        """The function of each token's word."""
        return np.array(list(map(function, self.text.words)), float)[self.sentences.values]

    def by_form(self, function: Callable[[str], object]) -> Values:
        """The function of each token as it is written."""
        return np.array(list(map(function, self.text.forms)), float)[self.text.written.values]

    def total(self, values: NDArray[np.generic]) -> Values:
        """For each sentence."""
        return np.bincount(self.holders, values.astype(float), len(self.text)).astype(float)

    def mean(self, values: NDArray[np.generic], weights: Values) -> Values:
        """For each sentence. With little weight, it is nearer to 0."""
        return self.total(values.astype(float) * weights) / (self.total(weights) + 0.5)

    def elsewhere(self, values: NDArray[np.generic]) -> Values:
        """The sum over the other tokens of the same word."""
        words, own = self.sentences.values, values.astype(float)
        return np.asarray(np.bincount(words, own)[words] - own, float)

    def usually(self, values: NDArray[np.generic]) -> Values:
        """Their mean, which is nearer to 0 if they are few."""
        return self.elsewhere(values) / np.bincount(self.sentences.values)[self.sentences.values]

    @cached_property
    def is_word(self) -> Values:
        """1 where it has a letter."""
        return self.by_word(lambda word: word.isalpha() or any(map(str.isalpha, word)))

    def is_in(self, other: "Side") -> NDArray[np.bool_]:
        """Whether the other side of its pair has the same word."""
        return np.isin(
            self.holders << 32 | self.numbers_in(other),
            other.holders << 32 | other.sentences.values,
        )

    def numbers_in(self, other: "Side") -> Places:
        """Its word's number in the other language, or the one after the last."""
        numbers = {word: number for number, word in enumerate(other.text.words)}
        own = [numbers.get(word, len(numbers)) for word in self.text.words]
        return np.array(own, np.int64)[self.sentences.values]
