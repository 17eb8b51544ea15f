"""Choosing among a sentence's candidates: the second phase of decoding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Places, Scores, offsets
from fidelign.neural.decoding.search import Hypothesis
from fidelign.neural.lexicon import Lexicon
from fidelign.neural.vocabulary import FIRST_SLOT, RESERVED

Numbers = NDArray[np.float64]

# The most that the features can add to log P per piece. A candidate that is further behind the
# likeliest cannot win, so the reconstructor need not read it.
MARGIN = 0.05
_LEAST_COVERAGE, _LEAST_CHANCE = 0.1, 1e-4


class Weights(NamedTuple):
    """The reranker's weight for each feature."""

    reconstruction: float = 0.0  # log R per source piece
    likelihood: float = 0.0  # log P per source piece
    length: float = 0.0  # the log of the target pieces for each source piece
    coverage: float = 0.0  # the mean log of each source piece's attention, up to 1 (Wu et al. 2016)
    lexical: float = 0.0  # Model 1's log P per target piece
    reverse_lexical: float = 0.0  # its log P of the source, per source piece


def likelihoods(source: Places, candidates: Sequence[Hypothesis], penalty: float) -> Numbers:
    """log P over a power of the length. Each literal that is lost or doubled costs 1 a piece."""
    scores = np.array([each.log_p for each in candidates])
    lengths = np.array([len(each.pieces) for each in candidates])
    if wanted := _slots(source.tolist()):
        scores -= lengths * [abs(_slots(each.pieces) - wanted) for each in candidates]
    scores /= lengths**penalty
    return scores


def contenders(scores: Numbers, length: int, penalty: float) -> int:
    """How many of these likelihoods, best first, may win. ``length`` is the first candidate's."""
    return int((scores > scores[0] - MARGIN * length ** (1 - penalty)).sum())


def features(
    source: Places,
    candidates: Sequence[Hypothesis],
    log_r: Numbers,
    attention: Scores,
    lexicon: Lexicon,
) -> Numbers:
    """[candidates, features], in the order of ``Weights``. ``attention`` is the search's."""
    lengths = np.array([len(each.pieces) for each in candidates])
    starts, rows = offsets(lengths)[:-1], np.concatenate([each.rows for each in candidates])
    distinct, places = np.unique(
        [n for each in candidates for n in each.pieces], return_inverse=True
    )
    forward, reverse = lexicon.chances(source, distinct).T  # [distinct, J] each
    paid = np.add.reduceat(attention[rows, : len(source)], starts)  # [candidates, J]
    explained = np.add.reduceat(reverse[places], starts) / lengths[:, None]
    columns = (
        np.nan_to_num(log_r) / len(source),
        np.array([each.log_p for each in candidates]) / len(source),
        np.log(lengths / len(source)),
        np.log(paid.clip(_LEAST_COVERAGE, 1)).mean(1),
        np.add.reduceat(np.log(forward.mean(1) + _LEAST_CHANCE)[places], starts) / lengths,
        np.log(explained + _LEAST_CHANCE).mean(1),
    )
    return np.column_stack(columns)


def bonuses(values: Numbers, weights: Numbers) -> Numbers:
    """What features [..., candidates, F] add to log P per piece, against the first candidate's."""
    return np.minimum((values - values[..., :1, :]) @ weights, MARGIN)


def _slots(pieces: Sequence[int]) -> int:
    return sum(FIRST_SLOT <= piece < RESERVED for piece in pieces)
