"""The score of each bead in a band: a weighted sum of the evidence that is cheap to find."""

import math

import numpy as np

from fidelign.lexical.lexicon import Lexicon
from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences.band import Band
from fidelign.sentences.evidence import boundaries, kernels
from fidelign.sentences.evidence.boundaries import Boundaries
from fidelign.sentences.evidence.lengths import LengthModel
from fidelign.sentences.evidence.times import add_times
from fidelign.sentences.hybrid.clues import Clues, Side
from fidelign.sentences.hybrid.knowledge import Knowledge
from fidelign.sentences.hybrid.weights import Weights
from fidelign.sentences.lattice import LONGEST, Gaps

_TINY = 10  # letters: a page number, a speck in a scan


class Scorer:
    """Fills tables for one pass. The scores are linear in the weights."""

    def __init__(
        self,
        clues: Clues,
        knowledge: Knowledge,
        lexicon: Lexicon | None,
        weights: Weights,
        shapes: Places,
    ) -> None:
        self.clues, self.knowledge, self.lexicon = clues, knowledge, lexicon
        self.weights, self.shapes = weights, shapes
        self.gaps = Gaps(weights.gap_opening, weights.gap_sentence)
        sides = clues.source.boundaries, clues.target.boundaries
        paragraphs = [side.has(boundaries.PARAGRAPH) for side in sides]
        headings = [side.ends_in(boundaries.HEADING) for side in sides]
        self._paragraph, heading = (
            boundaries.surprise(*map(Boundaries.share, sides, marked))
            for marked in (paragraphs, headings)
        )
        self._agreement = (
            weights.different_endings * boundaries.different_endings(*sides)
            + weights.different_quoting * boundaries.different_quoting(*sides)
            + weights.learnt_agreement * knowledge.agreement
            + weights.shared_paragraphs * self._paragraph * np.outer(*paragraphs)
            + weights.shared_headings * heading * np.outer(*headings)
        ).astype(np.float32)
        source, target = clues.bitext.source, clues.bitext.target
        source_omission = np.repeat(knowledge.source_omission, np.diff(source.firsts))
        target_omission = np.repeat(knowledge.target_omission, np.diff(target.firsts))
        self._source_spans = self._spans(clues.source, knowledge.source_joining, source_omission)
        self._target_spans = self._spans(clues.target, knowledge.target_joining, target_omission)

    def table(self, band: Band, pair: int, model: LengthModel) -> Scores:
        """The scores for a band in a pair's lattice."""
        source, target, shapes = self.clues.source, self.clues.target, self.shapes
        table = np.empty((band.cells, len(shapes)), np.float32)
        kernels.set_scores(
            table, band, shapes, self._priors(pair, model),
            (self._source_spans, source.boundaries.kinds, source.ends),
            (self._target_spans, target.boundaries.kinds, target.ends),
            self._agreement, model.ratio, self.weights.length_deviation / model.spread,
        )  # fmt: skip
        if clock := self.knowledge.clocks[pair]:
            add_times(table, band, shapes, clock)
        if self.lexicon:
            forward, backward = self.lexicon
            directions = (
                ((band.top, band.low, band.high), source.index.bags, forward, target.index),
                (band.transposed(), target.index.bags, backward, source.index),
            )
            for side, direction in enumerate(directions):
                kernels.add_words(table, band, shapes, side, *direction, self.weights.words)
        return table

    def _priors(self, pair: int, model: LengthModel) -> Scores:
        weights, (source, target) = self.weights, self.shapes.T
        priors = (
            weights.match
            - weights.length_deviation * math.log(model.spread)
            + weights.extra_sentence * (source + target - 2)
            + weights.any_extra * (source + target > 2)
            + weights.many_to_many * ((source > 1) & (target > 1))
            + weights.learnt_shape * self.knowledge.shapes[pair][source, target]
        )
        return np.where((source > 0) & (target > 0), priors, weights.leftover).astype(np.float32)

    def _spans(self, side: Side, joining: Scores, omission: Scores) -> Scores:
        """Entry [i, a] scores the ``a`` sentences before boundary i; [i, 0] the last, left over."""
        weights, own, kinds = self.weights, side.boundaries, side.boundaries.kinds
        ending = own.ends_in(boundaries.BARE, boundaries.HEADING)
        bare = ending * max(1 - 2 * own.share(ending), 0)  # it says nothing where it is usual
        joined = (
            weights.joined_bare * bare
            + weights.joined_pause * own.ends_in(boundaries.COLON, boundaries.PAUSE)
            + weights.joined_lower_case * own.has(boundaries.LOWER_CASE)
            + weights.joined_unfinished * own.has(boundaries.UNFINISHED)
            + weights.joined_paragraphs * self._paragraph * own.has(boundaries.PARAGRAPH)
            + weights.learnt_joining * joining
        )
        length = np.diff(side.ends)
        logarithm = np.log(length / np.median(length))
        scores = np.zeros((len(side.ends), LONGEST + 1), np.float32)
        scores[1:, 0] = (
            weights.leftover_length * logarithm
            + weights.leftover_tiny * (length < _TINY)
            + weights.leftover_bare * bare[kinds[1:]]
            + (weights.learnt_omission + weights.learnt_omission_length * logarithm) * omission
        )
        shortness = np.clip(-logarithm, -1, 2)
        shorter = np.maximum(shortness[1:], shortness[:-1])
        one_more = joined[kinds[1:-1]] + weights.joined_short * shorter
        for count in range(2, LONGEST + 1):
            scores[2:, count] = scores[1:-1, count - 1] + one_more
        scores += weights.length_rarity * side.rarity
        return scores
