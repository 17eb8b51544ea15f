"""What links between words say, and where in a bead they lie.

A translation keeps its clauses in order, so a word's partner stands at about the same share of the
bead's length. That tells which bead a short sentence belongs to, which bags of words cannot.
"""

from typing import NamedTuple

import numpy as np

from fidelign.lexical.guesses import Guesses
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores, expand, offsets
from fidelign.lexical.stems import Layout, Stems
from fidelign.sentences.evidence import link_kernels
from fidelign.sentences.evidence.link_kernels import Beliefs, Links, Pairs, Tokens

# How far a word strays, as a share of its sentence: for languages of like and unlike word order.
LOOSENESS = (0.15, 0.5, 2.0)
# These were chosen on the development sets.
TRAINING_LOOSENESS = 0.15
SWEEPS = 3
LEAST_SHARE = 0.03  # of the rarer stem's occurrences, for a pair of stems to be kept
LEAST_MISS = 0.02
_SAMPLE = 300  # beads on which the looseness is chosen
_MOST_PAIRS = 20_000  # of words, in a bead that teaches


class Window(NamedTuple):
    """The sentences that some beads cover, so that arrays need be no longer than that."""

    source: slice
    target: slice

    @classmethod
    def around(cls, beads: Places) -> "Window":
        """The least window that holds the beads."""
        (top, _, left, _), (_, bottom, _, right) = beads.min(axis=0), beads.max(axis=0)
        return cls(slice(top, bottom), slice(left, right))

    def local(self, beads: Places) -> Places:
        """The beads that lie inside, numbered from the window's start."""
        inside = np.ones(len(beads), np.bool_)
        for column, side in ((0, self.source), (2, self.target)):
            inside &= (beads[:, column] >= side.start) & (beads[:, column + 1] <= side.stop)
        return beads[inside] - np.array([self.source.start, self.target.start], np.int64).repeat(2)


def evidence(stems: Stems, guesses: Guesses, known: Places, beads: Places) -> Scores:
    """The scores of two-sided beads, by links that are learnt in the ``known`` ones.

    No two of those may share a sentence.
    """
    window = Window.around(beads)
    known, beads = window.local(known), window.local(beads)
    source_stems, source = _tokens(stems.source, stems.layouts[0], window.source)
    target_stems, target = _tokens(stems.target, stems.layouts[1], window.target)
    pairs = np.diff(source.starts[known[:, :2]]) * np.diff(target.starts[known[:, 2:]])
    known = known[pairs.ravel() <= _MOST_PAIRS]
    links = _learn((source_stems, source), (target_stems, target), guesses, known, beads)
    return score(source, target, links, beads, known)


def reach(beads: Places, count: int) -> Places:
    """For each source sentence, the first and end target sentence that it shares a bead with."""
    holders, sentences = expand(beads[:, 0], beads[:, 1])
    firsts, ends = np.full(count, beads[:, 3].max()), np.zeros(count, np.int64)
    np.minimum.at(firsts, sentences, beads[holders, 2])
    np.maximum.at(ends, sentences, beads[holders, 3])
    return np.column_stack([np.minimum(firsts, ends), ends])


def score(source: Tokens, target: Tokens, links: Links, beads: Places, likely: Places) -> Scores:
    """The beads' scores at the looseness that best explains the ``likely`` beads."""
    sample = likely[:: len(likely) // _SAMPLE + 1].copy()

    def scores(chosen: Places, looseness: float) -> Scores:
        return link_kernels.score_links(source, target, links, chosen, looseness)

    return scores(beads, max(LOOSENESS, key=lambda each: scores(sample, each).sum()))


def _tokens(bags: Ragged, layout: Layout, sentences: slice) -> tuple[Ids, Tokens]:
    bounds = slice(sentences.start, sentences.stop + 1)
    starts, ends = bags.starts[bounds], layout.ends[bounds] - layout.ends[sentences.start]
    own = slice(starts[0], starts[-1])
    places = layout.places[own] + np.repeat(ends[:-1], np.diff(starts))
    return bags.values[own], Tokens(starts - starts[0], places, ends)


def _learn(
    source_side: tuple[Ids, Tokens],
    target_side: tuple[Ids, Tokens],
    guesses: Guesses,
    known: Places,
    beads: Places,
) -> Links:
    """IBM Model 2 in both directions at once, by EM in which no link counts for itself."""
    (source_stems, source), (target_stems, target) = source_side, target_side
    size = len(guesses.partners)
    spans = np.zeros((len(source_stems), 2), np.int64)
    holders, tokens = expand(source.starts[known[:, 0]], source.starts[known[:, 1]])
    spans[tokens] = target.starts[known[holders, 2:]]
    order = np.argsort(source_stems, kind="stable")
    by_stem = Ragged(order.astype(np.int32), offsets(np.bincount(source_stems, minlength=size)))
    bounds = offsets(np.diff(spans[order]).ravel())
    pairs = Pairs(by_stem, spans, np.empty(len(order), np.int64), target_stems.astype(np.uint32))
    pairs.starts[order] = bounds[:-1]
    priors = np.empty(bounds[-1], np.float32)
    link_kernels.weigh_pairs(source, target, known, pairs, TRAINING_LOOSENESS, priors)

    own = _Counts(source_stems, source, known[:, :2], size)
    theirs = _Counts(target_stems, target, known[:, 2:], size)
    beliefs = Beliefs(
        np.float32(0.3) * priors, *(np.ones(len(each.others), np.float32) for each in (own, theirs))
    )
    for _ in range(SWEEPS):
        link_kernels.sweep(pairs, priors, beliefs, guesses, own.factors, theirs.factors)

    within = np.repeat(target.starts[reach(beads, len(source.ends) - 1)], np.diff(source.starts), 0)
    spans, targets, counts, source_totals, target_totals = link_kernels.count_links(
        pairs, beliefs, guesses, within, own.least, theirs.least
    )
    return Links(spans, targets, counts, own.traits(source_totals), theirs.traits(target_totals))


class _Counts:
    """How often one side's stems occur, in all and in the beads that teach."""

    def __init__(self, stems: Ids, tokens: Tokens, spans: Places, size: int) -> None:
        teaching = np.zeros(len(stems), np.float32)
        teaching[expand(*tokens.starts[spans].T)[1]] = 1
        seen = np.bincount(stems, teaching, size).astype(np.float32) + link_kernels.PRIOR_COUNT
        rarity = (len(stems) / np.maximum(np.bincount(stems, minlength=size), 1)).astype(np.float32)
        self.factors, self.least = np.sqrt(rarity / (seen - 1)), LEAST_SHARE * seen  # by stem
        self.others, self.rarity = seen[stems] - teaching, rarity[stems]  # by token

    def traits(self, links: Scores) -> Scores:
        """Each token's share, rarity and miss, given the links of its stem's other tokens."""
        misses = np.maximum(1 - links / self.others, np.float32(LEAST_MISS))
        return np.column_stack([1 / self.others, self.rarity, misses])
