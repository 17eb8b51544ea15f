"""Which words translate which, counted from the word links."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Places, Scores
from fidelign.phrase.bitext import Bitext

_DOUBT = 1  # sightings' worth of each word's chances that go to words it was never linked to


class Lexicon:
    """A key is a source word, shifted by 32 bits, and a target word. Keys are in order.

    ``seen`` is how often each word of either side occurred, and ``bare`` how often with no link.
    """

    def __init__(
        self, keys: Places, counts: Scores, seen: list[Scores], bare: list[Scores]
    ) -> None:
        self.keys, self.counts, self.seen, self.bare = keys, counts, seen, bare

    @classmethod
    def learn(cls, bitext: Bitext) -> Self:
        texts = bitext.source, bitext.target
        words = [text.sentences().values for text in texts]
        keys, counts = np.unique(
            words[0][bitext.links[0]].astype(np.int64) << 32 | words[1][bitext.links[1]],
            return_counts=True,
        )
        bare = [
            np.bincount(np.delete(own, places), minlength=len(text.words)).astype(np.float32)
            for own, places, text in zip(words, bitext.links, texts, strict=True)
        ]
        seen = [text.counts().astype(np.float32) for text in texts]
        return cls(keys, counts.astype(np.float32), seen, bare)

    @cached_property
    def sides(self) -> tuple[Places, Places]:
        """The two words of each key."""
        return self.keys >> 32, self.keys & 0xFFFFFFFF

    def chances(self, source: NDArray[Any], target: NDArray[Any]) -> Scores:
        """[2, ...]: of the source word given the target word, and the reverse. -1 is unknown."""
        keys = source.astype(np.int64) << 32 | target
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        counts = self.counts[places] * (self.keys[places] == keys)
        return np.array([counts / self._totals[1][target], counts / self._totals[0][source]])

    def token_weights(self, bitext: Bitext) -> list[Scores]:
        """The log of each token's factor in a lexical weight (Koehn, Och and Marcu 2003).

        A phrase holds all the links of its words, so its weight is the sum of its tokens'.
        """
        words = [text.sentences().values for text in (bitext.source, bitext.target)]
        chances, weights = self.chances(words[0][bitext.links[0]], words[1][bitext.links[1]]), []
        for own, places, linked, bare in zip(words, bitext.links, chances, self.bare, strict=True):
            links = np.bincount(places, minlength=len(own))
            mean = np.bincount(places, linked, len(own)) / links.clip(1)
            weights.append(np.log(np.where(links, mean, bare[own] / max(bare.sum(), 1))))
        return weights

    @cached_property
    def _totals(self) -> list[Scores]:
        return [
            (np.bincount(words, self.counts, len(bare)) + bare + _DOUBT).astype(np.float32)
            for words, bare in zip(self.sides, self.bare, strict=True)
        ]
