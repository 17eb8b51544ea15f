"""The chrF that a translation may expect: a linear model of what the decoder saw."""

import numpy as np

from fidelign.lexical.ragged import Scores
from fidelign.phrase.features import COPIED, LANGUAGE_MODEL, NAMES, PHRASES, WORDS, Weights
from fidelign.phrase.reading import Sentence

_COLUMNS = [
    *map(NAMES.index, ("phrase_forward", "lexical_forward", "lexical_reverse", "distortion")),
    PHRASES,
    COPIED,
]
# For the columns of ``describe``. With few dev pairs, the fit stays near these.
USUAL: Weights = np.array([0.09, 0.0, 0.05, 0.0, 0.0, -0.45, 0.04, -0.15, 0.03, 0.85])
_PRIOR = np.array([1.0] * (len(USUAL) - 1) + [0.1])  # pairs' worth


def describe(sentence: Sentence, features: Scores) -> Weights:
    """Features for each source word, fluency, the share of guesses, shortness, and a constant."""
    size = max(sum(not word.is_fixed for word in sentence.words), 1)
    fluency = features[LANGUAGE_MODEL] / (features[WORDS] + 1)
    guesses = sum(word.is_guess for word in sentence.words) / size
    return np.array([*features[_COLUMNS] / size, fluency, guesses, size**-0.5, 1])


def fit(rows: Weights, chrf: Weights) -> Weights:
    """Ridge regression, towards the usual weights."""
    change = np.linalg.solve(rows.T @ rows + np.diag(_PRIOR), rows.T @ (chrf - rows @ USUAL))
    return USUAL + change
