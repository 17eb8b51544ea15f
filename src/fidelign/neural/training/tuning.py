"""The reranker's weights, tuned for BLEU on the dev pairs.

The single best weights would mostly fit noise. So many are drawn from a prior, and their mean is
taken, with each counting by how well it does.
"""

from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from fidelign.core.progress import log
from fidelign.metrics.translations import Bleu, Counts, bleu_of
from fidelign.neural.batches import Pairs
from fidelign.neural.decoding.phases import Decoding
from fidelign.neural.decoding.ranking import Numbers, Weights, bonuses
from fidelign.neural.lexicon import Lexicon
from fidelign.neural.networks.model import Model
from fidelign.neural.reader import Reader
from fidelign.options import DetailOptions, TranslateOptions

PRIOR = Weights(reconstruction=0.05, reverse_lexical=0.05)
_SPREAD = Weights(0.06, 0.3, 0.3, 0.1, 0.1, 0.1)
_DRAWS = 1000
_EVIDENCE = 0.01  # the log-odds that a point of BLEU is worth, for each dev pair
_LEAST_PAIRS = 20


def tune(model: Model, reader: Reader, lexicon: Lexicon, dev: Pairs, pool: Executor) -> Weights:
    """Weights that do no worse on the dev pairs than likelihood alone."""
    if len(dev) < _LEAST_PAIRS:
        return PRIOR
    lists = candidates(model, reader, lexicon, dev, pool)
    weights = fit(*lists)
    plain, reranked = bleus(*lists, np.array([Weights(), weights]))
    log.info(f"dev BLEU {plain:.1f}, reranked {max(plain, reranked):.1f}")
    return weights if reranked >= plain else Weights()


def candidates(
    model: Model, reader: Reader, lexicon: Lexicon, dev: Pairs, pool: Executor
) -> tuple[Numbers, Numbers, Counts]:
    """Likelihoods [B, K], features [B, K, F] and BLEU's counts [B, K, 10]."""
    options, beam = TranslateOptions(rerank=False), TranslateOptions.beam
    decoding = Decoding(
        model, lexicon, reader.length_ratio, Weights(), 0, options, DetailOptions(n_best=beam)
    )
    lists = [(own * beam)[:beam] for own in decoding.run(dev.source, pool)]
    metric = Bleu([[reader.target.decode(dev.target[row].tolist()) for row in range(len(dev))]])
    counts = [
        metric.counts(row, [reader.target.decode(each.pieces) for each in own])
        for row, own in enumerate(lists)
    ]
    scores = np.array([[each.score for each in own] for own in lists])
    return scores, np.array([[each.features for each in own] for own in lists]), np.array(counts)


def fit(scores: Numbers, features: Numbers, counts: Counts) -> Weights:
    """The mean of the prior's draws, weighted by their BLEU."""
    noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, len(PRIOR)))
    draws = np.array(PRIOR) + np.vstack([noise, -noise]) * _SPREAD
    found = bleus(scores, features, counts, draws)
    shares = np.exp((found - found.max()) * _EVIDENCE * len(scores))
    return Weights(*np.average(draws, 0, shares).round(4).tolist())


def bleus(
    scores: Numbers, features: Numbers, counts: Counts, weights: Numbers
) -> NDArray[np.float64]:
    """Corpus BLEU under each row of weights."""
    rows = np.arange(len(scores))
    chosen = ((scores + bonuses(features, each)).argmax(1) for each in weights)
    return bleu_of(np.array([counts[rows, each].sum(0) for each in chosen]))
