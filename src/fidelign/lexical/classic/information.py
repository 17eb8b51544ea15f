"""Mutual information, with a threshold and competition between a word's candidates."""

import numpy as np

from fidelign.lexical.classic.pairs import Floats, WordPairs, cooccur, near_best
from fidelign.lexical.corpus import Text
from fidelign.lexical.ragged import Places

# A word that occurs once has the highest possible information with all its neighbours. So a
# candidate must also account for a fair part of both words' occurrences, by Dice's coefficient.
_LEAST_DICE, _SHARE_OF_BEST = 0.05, 0.5


def mutual_information(both: Places, source: Places, target: Places, total: int) -> Floats:
    """Bits of evidence that two words occur in the same sentence pairs by more than chance.

    >>> print(mutual_information(both=19, source=30, target=20, total=100).round(2))
    1.66
    """
    bits: Floats = np.log2(both * float(total) / (source * target))
    return bits


def informative_pairs(source: Text, target: Text, threshold: float) -> WordPairs:
    """The candidates with at least so many bits, and the number of sentence pairs with both."""
    counted = cooccur(source, target, _LEAST_DICE)
    pairs = counted.pairs.only(near_best(counted.pairs, _SHARE_OF_BEST))
    own, other = counted.source[pairs.source], counted.target[pairs.target]
    bits = mutual_information(pairs.counts, own, other, counted.total)
    return pairs._replace(scores=bits).only(bits >= threshold)
