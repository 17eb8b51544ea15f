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
from fidelign.options.neural import DetailOptions, TranslateOptions

# What helped on 6,000 Multi30k training pairs that a model had not seen, and on the dev split.
PRIOR = Weights(0.04, 0.28, 0.0, -0.04, 0.05, 0.08)
_SPREAD = Weights(0.04, 0.2, 0.2, 0.08, 0.06, 0.08)
_DRAWS = 600
_EVIDENCE = 0.005  # the log-odds that a point of BLEU is worth, for each dev pair
_LEAST_PAIRS = 20


def tune(model: Model, reader: Reader, lexicon: Lexicon, dev: Pairs, pool: Executor) -> Weights:
    """Zero, unless each half of the pairs, ranked as the other half suggests, gains in all."""
    if len(dev) < _LEAST_PAIRS:
        return PRIOR
    scores, features, counts = candidates(model, reader, lexicon, dev, pool)
    plain, reranked = bleu_of(counts[:, 0].sum(0)), held_out_bleu(scores, features, counts)
    log.info(f"dev BLEU {plain:.1f}, and {reranked:.1f} with the reranker")
    return fit(scores, features, counts) if reranked >= plain else Weights()


def held_out_bleu(scores: Numbers, features: Numbers, counts: Counts) -> float:
    """By cross-validation in two halves."""
    halves = [(scores[n::2], features[n::2], counts[n::2]) for n in (0, 1)]
    chosen = [_chosen(*halves[n], np.array(fit(*halves[1 - n]))) for n in (0, 1)]
    return float(bleu_of(chosen[0] + chosen[1]))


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
    return bleu_of(np.array([_chosen(scores, features, counts, each) for each in weights]))


def _chosen(scores: Numbers, features: Numbers, counts: Counts, weights: Numbers) -> Counts:
    best = (scores + bonuses(features, weights)).argmax(1)
    total: Counts = counts[np.arange(len(scores)), best].sum(0)
    return total
