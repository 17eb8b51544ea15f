"""From both directions' chances to links."""

import numpy as np

from fidelign.lexical.judge import shipped
from fidelign.lexical.linking import features, heuristics
from fidelign.lexical.linking.arrays import Pieces
from fidelign.lexical.linking.model import Cells, Model
from fidelign.lexical.linking.traits import MARK, NUMBER
from fidelign.lexical.ragged import Places, Scores
from fidelign.options.words import Direction

_RAREST = 2000  # one token in so many. Rarer words all look the same


class Chooser:
    """Chooses the cells that are links: by a network that knows no language, or by a rule."""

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
            judge = shipped(__package__, encoded=len(cells.evidence) > 4)
            return candidates[judge.odds(rows) > 0]
        forward, reverse = heuristics.best_partners(cells.onward, cells.back, pieces)
        if self._direction == "grow-diag-final-and":
            return np.flatnonzero(heuristics.grow(forward, reverse, pieces))
        ways = {"forward": forward, "reverse": reverse, "union": forward | reverse}
        return np.flatnonzero(ways.get(self._direction, forward & reverse))
