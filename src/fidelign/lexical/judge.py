"""A small network that weighs features."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Scores


class Judge(NamedTuple):
    """One hidden layer. The scripts whose names begin with ``fit`` write the shipped weights."""

    hidden: Scores
    bias: Scores
    output: Scores
    threshold: float

    def odds(self, rows: NDArray[np.floating]) -> NDArray[np.floating]:
        """Log-odds for rows of features, less the threshold."""
        states = rows @ self.hidden
        states += self.bias
        return np.asarray(np.maximum(states, 0, out=states) @ self.output - self.threshold)


@cache
def shipped(package: str, encoded: bool) -> Judge:
    """A package's judge, with the features of an encoder or without."""
    weights = json.loads(files(package).joinpath("weights.json").read_bytes())
    stored = weights["encoded" if encoded else "plain"]
    hidden, bias, output = (np.array(stored[key], np.float32) for key in Judge._fields[:3])
    return Judge(hidden, bias, output, stored["threshold"])
