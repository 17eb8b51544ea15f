"""What the pairs found so far teach about the two languages."""

from collections.abc import Sequence

import numpy as np

from fidelign.core.corpus import SentencePair
from fidelign.lexical.guesses import StemList, guess_translations
from fidelign.lexical.lexicon import learn_lexicon
from fidelign.lexical.stems import find_stems

_LEAST_CHANCE = 0.1


def learn_stems(pairs: Sequence[SentencePair]) -> StemList:
    """Stems that translate each other, each way round."""
    stems = find_stems([pair.source for pair in pairs], [pair.target for pair in pairs])
    beads = np.arange(len(pairs))[:, None] + np.array([0, 1, 0, 1])
    forward, backward = learn_lexicon(stems, guess_translations(stems), beads)
    source = np.repeat(np.arange(len(stems.keys)), np.diff(forward.partners.starts))
    target = forward.partners.values
    chances = forward.counts / np.sqrt(forward.totals[source] * backward.totals[target])
    kept = (chances >= _LEAST_CHANCE) & (source != target)
    return StemList(stems.keys[source[kept]], stems.keys[target[kept]], chances[kept])
