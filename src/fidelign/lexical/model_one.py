"""IBM Model 1 (Brown et al. 1993): how likely each token is to translate each other, by EM."""

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores, offsets

_ROUNDS = 5
_RARE = 1e-4  # of a token's occurrences: a rarer link is dropped


def count_links(written: Ragged, given: Ragged, size: int) -> tuple[Ids, Ids, Scores]:
    """Each written token, a given one, and how often the second is expected to explain the first.

    Tokens are below ``size``. Every given sentence must have a token that can stand for no word,
    such as an end mark.
    """
    order = np.argsort(written.values, kind="stable")
    holders = np.searchsorted(written.starts, order, "right") - 1
    occurrences = offsets(np.bincount(written.values, minlength=size))
    starts = np.zeros(size + 1, np.int64)
    partners = np.zeros(0, np.int32)
    chances = np.zeros(0, np.float32)
    for _ in range(_ROUNDS):
        starts, partners, counts = _expect(occurrences, holders, *given, starts, partners, chances)
        chances = (counts / np.bincount(partners, counts)[partners]).astype(np.float32)
    return np.repeat(np.arange(size, dtype=np.int32), np.diff(starts)), partners, counts


@kernel()
def _expect(
    occurrences: Places, holders: Places, tokens: Ids, sentences: Places,
    starts: Places, partners: Ids, chances: Scores,
) -> tuple[Places, Ids, Scores]:  # fmt: skip
    """One written token at a time, so that its row of the sparse table can be spread out whole."""
    size = len(starts) - 1
    row, sums = np.empty(size, np.float32), np.zeros(size, np.float32)
    new_starts, new_partners, counts = np.zeros_like(starts), [np.int32(0)], [np.float32(0)]
    for token in range(size):
        first, end = occurrences[token], occurrences[token + 1]
        if end > first:
            row[:] = 1e-9
            for at in range(starts[token], starts[token + 1]):
                row[partners[at]] = chances[at]
            for sentence in holders[first:end]:
                others, total = tokens[sentences[sentence] : sentences[sentence + 1]], 0.0
                for other in others:
                    total += row[other]
                for other in others:
                    sums[other] += row[other] / total
            for other in range(size):
                if sums[other] > _RARE * (end - first):
                    new_partners.append(np.int32(other))
                    counts.append(sums[other])
                sums[other] = 0
        new_starts[token + 1] = len(counts) - 1
    return new_starts, np.array(new_partners)[1:], np.array(counts)[1:]
