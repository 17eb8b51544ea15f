"""What a translation is scored by: the features of a log-linear model, and their usual weights."""

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float64]

# Logarithms are natural. Weights are on the scale of a probability's logarithm, as tuning needs.
_OF_TABLE = {
    "phrase_forward": 0.6,  # log p(target | source)
    "phrase_reverse": 0.5,
    "lexical_forward": 0.3,
    "lexical_reverse": 0.3,
    "rarity": -0.3,  # one over the times that the pair was seen
    "unlinked_source": -0.3,
    "unlinked_target": -0.3,
}
_OF_CHOICE = {"phrases": 0.0, "words": 1.8, "copied": 0.0}
_OF_PATH = {"language_model": 1.0, "distortion": -0.3}
_OF_ORDER = {
    f"{whose}_{orientation}": 0.5
    for whose in ("own", "next")
    for orientation in ("monotone", "swap", "forward", "backward")
}
_ALL = _OF_TABLE | _OF_CHOICE | _OF_PATH | _OF_ORDER

NAMES = tuple(_ALL)
DEFAULTS: Weights = np.array(list(_ALL.values()))
STORED, LOCAL = len(_OF_TABLE), len(_OF_TABLE | _OF_CHOICE)  # how many, from the first
PHRASES, WORDS, COPIED, LANGUAGE_MODEL, DISTORTION, OWN_ORDER, NEXT_ORDER = map(
    NAMES.index, (*_OF_CHOICE, *_OF_PATH, "own_monotone", "next_monotone")
)
