"""The default method's score for a bead: a weighted sum of all the evidence."""

import math

import numpy as np

from fidelign.sentences.band import Band
from fidelign.sentences.bitext import Bitext, Side
from fidelign.sentences.evidence import boundaries, kernels
from fidelign.sentences.evidence.lengths import LengthModel
from fidelign.sentences.knowledge import Knowledge
from fidelign.sentences.lattice import LONGEST, Gaps
from fidelign.sentences.weights import Weights
from fidelign.words.ragged import Places, Scores

_TINY = 10  # letters: a page number, a speck in a scan


class Scorer:
    """Fills tables for one pass. The scores are linear in the weights."""

    def __init__(
        self, bitext: Bitext, knowledge: Knowledge, weights: Weights, shapes: Places
    ) -> None:
        self.bitext, self.knowledge, self.weights, self.shapes = bitext, knowledge, weights, shapes
        self.gaps = Gaps(weights.gap_opening, weights.gap_sentence)
        self._source_spans = self._span_scores(bitext.source, knowledge.source_joining)
        self._target_spans = self._span_scores(bitext.target, knowledge.target_joining)
        kinds = bitext.source.kinds, bitext.target.kinds
        self._agreement = (
            weights.different_endings * boundaries.different_endings()
            + weights.different_quoting * boundaries.different_quoting(*kinds)
            + weights.learnt_agreement * knowledge.agreement
            + weights.shared_paragraphs * boundaries.shared_paragraphs(*kinds)
        ).astype(np.float32)

    def empty_table(self, band: Band) -> Scores:
        """A table with no evidence in it."""
        return np.zeros((band.cells, len(self.shapes)), np.float32)

    def fill(self, table: Scores, band: Band, pair: int, model: LengthModel) -> None:
        """Add the evidence for a pair's band, or for a piece of it."""
        source, target = self.bitext.source, self.bitext.target
        shapes, priors = self.shapes, self._priors(pair, model)
        kernels.add_spans(table, band, shapes, priors, self._source_spans, self._target_spans)
        kernels.add_agreement(table, band, source.kinds, target.kinds, self._agreement)
        weight = self.weights.length_deviation / model.spread
        kernels.add_lengths(table, band, shapes, source.ends, target.ends, model.ratio, weight)
        forward, backward = self.knowledge.lexicon
        directions = (
            ((band.top, band.low, band.high), source.index.bags, forward, target.index),
            (band.transposed(), target.index.bags, backward, source.index),
        )
        for side, direction in enumerate(directions):
            kernels.add_words(table, band, shapes, side, *direction, float(self.weights.words))

    def _priors(self, pair: int, model: LengthModel) -> Scores:
        weights, (source, target) = self.weights, self.shapes.T
        priors = (
            weights.match
            - weights.length_deviation * math.log(model.spread)
            + weights.extra_sentence * (source + target - 2)
            + weights.many_to_many * ((source > 1) & (target > 1))
            + weights.learnt_shape * self.knowledge.shapes[pair][source, target]
        )
        return np.where((source > 0) & (target > 0), priors, weights.leftover).astype(np.float32)

    def _span_scores(self, side: Side, joining: Scores) -> Scores:
        """Entry [i, a] scores the ``a`` sentences before boundary i; [i, 0] the last, left over."""
        weights = self.weights
        length = np.diff(side.ends, prepend=-1)  # of the sentence before each boundary
        ending = side.kinds & boundaries.ENDING
        bare = ending == boundaries.BARE
        joined = (
            weights.joined_bare * bare
            + weights.joined_pause * np.isin(ending, (boundaries.COLON, boundaries.PAUSE))
            + weights.joined_lower_case * (side.kinds & boundaries.LOWER_CASE > 0)
            + weights.learnt_joining * joining[side.kinds]
        )
        scores = np.zeros((len(side.ends), LONGEST + 1))
        scores[:, 0] = (
            weights.leftover_length * np.log(length / 50)
            + weights.leftover_tiny * (length < _TINY)
            + weights.leftover_bare * bare
        )
        shortness = np.clip(np.log(np.median(length) / length), -1, 2)
        one_more = joined[:-1] + weights.joined_short * np.maximum(shortness[1:], shortness[:-1])
        for count in range(2, LONGEST + 1):
            scores[1:, count] = scores[:-1, count - 1] + one_more
        scores += weights.length_rarity * side.rarity
        return scores.astype(np.float32)
