"""How well a model does on the dev pairs."""

import math
from concurrent.futures import Executor

import numpy as np
import torch

from fidelign.lexical.ragged import Places
from fidelign.metrics.translations import Bleu
from fidelign.neural.batches import Pairs, Sequences, divide
from fidelign.neural.decoding.scoring import read_pairs
from fidelign.neural.decoding.search import beam_search, sample
from fidelign.neural.networks.model import Model
from fidelign.neural.reader import Reader
from fidelign.neural.vocabulary import Vocabulary

_TRANSLATED = 0.3  # the share of the pairs
_LEAST_TRANSLATED = 50


def perplexities(
    model: Model, dev: Pairs, reconstructs: bool, pool: Executor
) -> tuple[float, float | None]:
    """Per piece: the translator's, and the reconstructor's."""
    readings = read_pairs(model, dev, pool, reconstructs)
    log_p = np.concatenate([each.log_p for each in readings])
    log_r = [each.log_r for each in readings if each.log_r is not None]
    return math.exp(-log_p.mean()), math.exp(-np.concatenate(log_r).mean()) if log_r else None


def bleus(
    model: Model, reader: Reader, dev: Pairs, reconstructs: bool, pool: Executor
) -> tuple[float, float | None]:
    """Of greedy translations, and of a source sampled from each, as in the paper's Figure 4."""
    rows = np.arange(len(dev))[: max(round(_TRANSLATED * len(dev)), _LEAST_TRANSLATED)]

    @torch.inference_mode()
    def there_and_back(part: Places) -> tuple[list[list[int]], list[list[int]]]:
        found = beam_search(model, dev.source.batch(part, model.device), 1, reader.length_ratio)
        best = [own[0] for own in found.hypotheses]
        sources = []
        if reconstructs:
            sources = sample(*model.reverse(*found.states_of(best)), 2 * dev.source.lengths[part])
        return [each.pieces for each in best], sources

    def bleu(vocabulary: Vocabulary, found: tuple[list[list[int]], ...], right: Sequences) -> float:
        references = [vocabulary.decode(right[row].tolist()) for row in rows]
        metric = Bleu([references], lowercase=True)
        return metric.score([vocabulary.decode(pieces) for part in found for pieces in part])

    parts = pool.map(there_and_back, divide(rows, dev.sizes(rows), 2))
    targets, sources = zip(*parts, strict=True)
    reconstruction = bleu(reader.source, sources, dev.source) if reconstructs else None
    return bleu(reader.target, targets, dev.target), reconstruction
