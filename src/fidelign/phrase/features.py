"""What a translation is scored by: the features of a log-linear model, and their usual weights."""

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float64]

# Logarithms are natural. Weights are on the scale of a probability's logarithm, as tuning needs.
# They are near the means of those that were tuned for captions, talks and software.
_OF_TABLE = {
    "phrase_forward": 1.2,  # log p(target | source)
    "phrase_reverse": 1.1,
    "lexical_forward": 0.25,
    "lexical_reverse": 0.55,
    "rarity": -0.9,  # one over the times that the pair was seen
    "unlinked_source": -0.4,
    "unlinked_target": 0.1,
}
_OF_CHOICE = {"phrases": 0.5, "words": 2.4, "copied": 0.0}
_OF_PATH = {"language_model": 1.6, "distortion": -0.25}
_OF_ORDER = {
    f"{whose}_{orientation}": 0.7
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
