"""Compiled loops of the classic methods.

A bead that starts outside the band gets a meaningless score. The searches never read it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores
from fidelign.sentences.band import Band

VARIANCE = 6.8  # Gale and Church's s², for each character
_FAR = 25.0  # from here erfc is near underflow, and its asymptote is as good


@kernel()
def difference(source: float, target: float, ratio: float) -> float:
    """Gale and Church's δ: the difference between two lengths, in standard deviations."""
    mean = (source + target / ratio) / 2
    return (target - ratio * source) / math.sqrt(mean * VARIANCE) if mean else 0.0


@kernel()
def score_differences(
    band: Band, shapes: Places, priors: NDArray[np.float64], ends: tuple[Places, Places], c: float
) -> Scores:
    """log P(match) + log P(δ | match), where the latter is the two tails of a normal curve."""
    top, low, high, starts = band
    table = np.empty((starts[-1], len(shapes)), np.float32)
    for row in range(top, top + len(low)):
        for column in range(low[row - top], high[row - top]):
            for shape in range(len(shapes)):
                source = ends[0][row] - ends[0][max(row - shapes[shape, 0], 0)]
                target = ends[1][column] - ends[1][max(column - shapes[shape, 1], 0)]
                x = abs(difference(source, target, c)) / math.sqrt(2)
                tails = math.log(math.erfc(x)) if x < _FAR else -x * x - math.log(x * math.pi**0.5)
                table[starts[row - top] + column - low[row - top], shape] = priors[shape] + tails
    return table


@kernel()
def most_similar(
    occurrences: Ragged, wanted: Ids, envelope: Places, target: Ragged, counts: Places
) -> tuple[Ids, Scores]:
    """For each wanted source stem, the target stem that is most similar to it, and by how much.

    Similarity is Kay and Röscheisen's 2c / (N_A + N_B), where c counts the occurrences that can be
    paired within the envelope. ``counts`` has N_B, or 0 for a stem that is not to be considered.
    """
    partners, similarities = np.full(len(wanted), -1, np.int32), np.zeros(len(wanted), np.float32)
    paired, met = np.zeros(len(counts), np.int64), np.empty(len(counts), np.int32)
    last_row, last_column = np.zeros_like(paired), np.zeros_like(paired)
    for number, stem in enumerate(wanted):
        rows, found = occurrences.values[occurrences.starts[stem] : occurrences.starts[stem + 1]], 0
        for row in rows:
            for column in range(envelope[row, 0], envelope[row, 1]):
                for other in target.values[target.starts[column] : target.starts[column + 1]]:
                    if not counts[other]:
                        continue
                    if not paired[other]:
                        met[found], found = other, found + 1
                    elif row == last_row[other] or column <= last_column[other]:
                        continue
                    paired[other], last_row[other], last_column[other] = (
                        paired[other] + 1,
                        row,
                        column,
                    )
        for other in met[:found]:
            similarity = np.float32(2 * paired[other] / (len(rows) + counts[other]))
            if similarity > similarities[number]:
                partners[number], similarities[number] = other, similarity
            elif similarity == similarities[number]:
                partners[number] = -1  # a tie says nothing
            paired[other] = 0
    return partners, similarities
