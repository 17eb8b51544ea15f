"""The filter's compiled loops."""

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.linking.arrays import Pieces, Soft
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores

F = np.float32
MEAN, MOST, LIKENESS, MET, LINKED, ORDERLY = range(6)


@kernel(error_model="numpy", fastmath=True)
def sum_up(evidence: Scores, pieces: Pieces, soft: Soft, source: Scores, target: Scores) -> None:
    """Fill in a column for each token of each side.

    Its rows are the mean and the best odds that the other side gives it, the likeness of its
    spelling to any word there, the most links that it has with any in other pairs, its links in
    this one, and whether its link is near that of the token before.
    """
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        cell = pieces.cells[piece]
        for i in range(a, b):
            for j in range(c, d):
                onward, back, likeness = evidence[0, cell], evidence[1, cell], evidence[3, cell]
                target[MEAN, j] += onward / F(b - a)
                source[MEAN, i] += back / F(d - c)
                target[MOST, j], source[MOST, i] = (
                    max(target[MOST, j], onward),
                    max(source[MOST, i], back),
                )
                target[LIKENESS, j] = max(target[LIKENESS, j], likeness)
                source[LIKENESS, i] = max(source[LIKENESS, i], likeness)
                target[MET, j] = max(target[MET, j], evidence[2, cell])
                source[MET, i] = max(source[MET, i], evidence[2, cell])
                cell += 1
        before = -1
        for at in range(soft.starts[piece], soft.starts[piece + 1]):
            row, column = a + soft.rows[at], c + soft.columns[at]
            source[LINKED, row] += soft.chances[at]
            target[LINKED, column] += soft.chances[at]
            if soft.chances[at] > 0.5:
                source[ORDERLY, row] = target[ORDERLY, column] = (
                    -1 <= column - max(before, c - 1) <= 2
                )
                before = column


@kernel(fastmath=True)
def score_words(
    text: NDArray[np.uint8], starts: Places, moves: Ids, rows: Ids, features: Ids, table: Scores
) -> Scores:
    """Each word's log-likelihood in each language, less the best, by py3langid's tables."""
    scores = np.zeros((len(starts) - 1, table.shape[1]), np.float32)
    for word in range(len(scores)):
        state = 0
        for byte in text[starts[word] : starts[word + 1]]:
            state = moves[(rows[state] << 8) + byte]
            if features[state] >= 0:
                for language in range(table.shape[1]):
                    scores[word, language] += table[features[state], language]
        scores[word] -= scores[word].max()
    return scores


@kernel(fastmath=True)
def weigh_languages(
    sentences: Ragged, weights: Scores, scores: Scores, own: NDArray[np.bool_]
) -> Scores:
    """How far the best language that is not its ``own`` leads in each sentence."""
    leads = np.zeros(len(sentences.starts) - 1, np.float32)
    totals = np.empty(len(own), np.float32)
    for sentence in range(len(leads)):
        totals[:] = 0
        for at in range(sentences.starts[sentence], sentences.starts[sentence + 1]):
            for language in range(len(own)):
                totals[language] += weights[at] * scores[sentences.values[at], language]
        best, rival = F(-1e9), F(-1e9)
        for language, total in enumerate(totals):
            if own[language]:
                best = max(best, total)
            else:
                rival = max(rival, total)
        leads[sentence] = rival - best
    return leads
