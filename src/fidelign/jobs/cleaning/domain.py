"""How close each pair is to a domain: Moore and Lewis's (2010) difference in cross-entropy."""

from collections.abc import Sequence

import numpy as np

from fidelign.jobs.cleaning.spool import Spool, unpack_pairs
from fidelign.lexical.ragged import Scores
from fidelign.ngrams.model import LanguageModel
from fidelign.text.tokens import tokenise

_ORDER = 2


def closeness(spool: Spool, side: int, domain: Sequence[str]) -> Scores:
    """For each pair: how much likelier its words are in the domain than in the corpus.

    The corpus's model is of a sample as large as the domain. It would favour its own sentences, so
    there are two samples, and the one that likes a sentence less counts.
    """
    sample = list(dict.fromkeys(pair[side] for pair in spool.sample(2 * len(domain))))
    texts = domain, sample[::2], sample[1::2] or sample
    inside, *outside = (LanguageModel.train(_prepared(text), order=_ORDER) for text in texts)
    found = []
    for number in range(len(spool.sizes)):
        lines = _prepared([pair[side] for pair in unpack_pairs(spool.block(number))])
        gain = inside.score(lines).lines - np.min([each.score(lines).lines for each in outside], 0)
        found.append((gain / [line.count(" ") + 2 for line in lines]).astype(np.float32))
    return np.concatenate(found)


def _prepared(texts: Sequence[str]) -> list[str]:
    return [" ".join(tokenise(text.lower())) for text in texts]
