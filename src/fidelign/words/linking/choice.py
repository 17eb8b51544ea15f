"""From both directions' chances to links."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from fidelign.options.words import Direction
from fidelign.words.linking import features, heuristics
from fidelign.words.linking.arrays import Pieces
from fidelign.words.linking.model import Cells, Model
from fidelign.words.linking.traits import MARK, NUMBER
from fidelign.words.ragged import Places, Scores

_RAREST = 2000  # one token in so many. Rarer words all look the same


class Judge(NamedTuple):
    """A network with one hidden layer, which gives a link's log-odds.

    It knows no language. ``scripts/fit_links.py`` writes the shipped weights.
    """

    hidden: Scores
    bias: Scores
    output: Scores
    threshold: float

    def odds(self, rows: Scores) -> Scores:
        """For rows of features. A link needs more than 0."""
        states = rows @ self.hidden
        states += self.bias
        return np.asarray(np.maximum(states, 0, out=states) @ self.output - self.threshold)


class Chooser:
    """Chooses the cells that are links."""

    def __init__(self, model: Model, direction: Direction) -> None:
        assert model.moves
        self._direction = direction
        self._words = [
            np.column_stack([
                np.log(traits.rarities[traits.groups[:, -1]].clip(1, _RAREST)) / np.log(_RAREST),
                np.log(moves.nulls / model.settings.null) / 2,
                np.log(traits.lengths.clip(1, 20)) / 2,
                traits.kinds == MARK,
                traits.kinds == NUMBER,
            ]).astype(np.float32)
            for traits, moves in zip(model.traits, model.moves[::-1], strict=True)
        ]  # fmt: skip

    def describe(self, cells: Cells, pieces: Pieces) -> tuple[Places, Scores]:
        """The candidates and their features."""
        return features.describe(*cells, pieces, self._words[0], self._words[1])

    def choose(self, cells: Cells, pieces: Pieces) -> Places:
        """In order."""
        if self._direction == "both":
            candidates, rows = self.describe(cells, pieces)
            judge = _shipped("encoded" if len(cells.evidence) > 4 else "plain")
            return candidates[judge.odds(rows) > 0]
        forward, reverse = heuristics.best_partners(cells.onward, cells.back, pieces)
        if self._direction == "grow-diag-final-and":
            return np.flatnonzero(heuristics.grow(forward, reverse, pieces))
        ways = {"forward": forward, "reverse": reverse, "union": forward | reverse}
        return np.flatnonzero(ways.get(self._direction, forward & reverse))


@cache
def _shipped(name: str) -> Judge:
    stored = json.loads(files(__package__).joinpath("weights.json").read_bytes())[name]
    hidden, bias, output = (np.array(stored[key], np.float32) for key in Judge._fields[:3])
    return Judge(hidden, bias, output, stored["threshold"])
