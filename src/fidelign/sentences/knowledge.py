"""What one pass learns about the documents, for the next pass to use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence import boundaries
from fidelign.sentences.lattice import LONGEST
from fidelign.words.lexicon import Lexicon, learn_lexicon
from fidelign.words.ragged import Places, Scores

_PRIOR_BEADS = 30  # what a wider estimate of the shapes is worth beside a narrower one


@dataclass(frozen=True)
class Knowledge:
    """The lexicon and the boundaries are shared by all pairs. The shapes are each pair's own."""

    lexicon: Lexicon
    source_joining: Scores  # [KINDS]
    target_joining: Scores
    agreement: Scores  # [KINDS, KINDS]
    shapes: list[NDArray[np.float64]]  # [a, b]: the log of that shape's frequency


def learn(bitext: Bitext, matches: Sequence[Places], trusted: Sequence[Places]) -> Knowledge:
    """Learn from each pair's two-sided beads. Only the ``trusted`` ones teach the lexicon."""
    beads = np.concatenate(matches)
    source, target = bitext.source.kinds, bitext.target.kinds
    extra = np.add.outer(np.arange(LONGEST + 1), np.arange(LONGEST + 1)) - 2.0
    overall = _shape_frequencies(beads, 0.65 * 0.17 ** np.maximum(extra, 0))
    return Knowledge(
        learn_lexicon(bitext.stems, np.concatenate(trusted)),
        boundaries.joining_odds(source, beads[:, :2]),
        boundaries.joining_odds(target, beads[:, 2:]),
        boundaries.learnt_agreement(source[beads[:, 1]], target[beads[:, 3]]),
        [np.log(_shape_frequencies(own, overall)) for own in matches],
    )


def _shape_frequencies(beads: Places, prior: NDArray[np.float64]) -> NDArray[np.float64]:
    counts = _PRIOR_BEADS * prior
    np.add.at(counts, (beads[:, 1] - beads[:, 0], beads[:, 3] - beads[:, 2]), 1)
    return counts / (len(beads) + _PRIOR_BEADS)
