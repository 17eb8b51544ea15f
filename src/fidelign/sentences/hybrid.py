"""The default method: align, learn from the result, and align again in a narrower band."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from fidelign.core.alignment import Alignment
from fidelign.core.document import Document
from fidelign.core.threads import thread_pool
from fidelign.sentences import anchors, lattice
from fidelign.sentences.band import around, guide
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence import lengths
from fidelign.sentences.evidence.lengths import LengthModel
from fidelign.sentences.knowledge import learn
from fidelign.sentences.lattice import LONGEST, Path
from fidelign.sentences.scorer import Scorer
from fidelign.sentences.weights import Tuning, shipped
from fidelign.words.ragged import Places

COMMON_SHAPES = lattice.shapes((1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2))
ALL_SHAPES = lattice.shapes(
    *(
        (a, b)
        for a, b in product(range(1, LONGEST + 1), repeat=2)
        if min(a, b) == 1 or a + b <= LONGEST
    )
)
LEAST_PASSES, MOST_PASSES = 3, 8
SETTLED = 0.01  # passes end when no more than this share of the beads is new
SEARCHING_PASSES = 2  # these take their anchors from words; the rest, from the last pass's beads
TRUSTED = 0.5  # the confidence from which a bead teaches the lexicon
ANCHORING = 0.8  # and from which it anchors the next band
MARGIN = 2  # cells around the anchors, in each direction
# Between distant anchors the band has at least this radius, and more while it stays so small.
LEAST_RADIUS, SPARE_CELLS = 24, 1_000_000
_PIECE = 2000  # rows that one thread fills at a time


@dataclass(frozen=True)
class Draft:
    """One pair's state after a pass."""

    model: LengthModel
    path: Path

    def matches(self, confidence: float = 0.0) -> Places:
        """The two-sided beads with at least this confidence."""
        beads, values = self.path
        return beads[lattice.two_sided(beads) & (values >= confidence)]


def align_documents(pairs: Sequence[tuple[Document, Document]], threads: int) -> list[Alignment]:
    """Align pairs of documents in the same two languages. What one pair teaches, all use."""
    bitext = Bitext(pairs)
    for _, drafts in passes(bitext, shipped(), threads):
        paths = [draft.path for draft in drafts]
    return [Alignment(*pairs[n], bitext.beads(n, path)) for n, path in enumerate(paths)]


def passes(bitext: Bitext, tuning: Tuning, threads: int) -> Iterator[tuple[Scorer, list[Draft]]]:
    """Each pass's scorer, and its draft of every pair."""
    drafts: Sequence[Draft | None] = [None] * len(bitext)
    matches = trusted = [np.empty((0, 4), np.int64)] * len(bitext)
    # The work on a pair waits for its pieces, so the two need pools of their own.
    with thread_pool(threads) as by_pair, thread_pool(threads) as by_piece:
        for number in range(MOST_PASSES):
            weights, shapes = (
                (tuning.later, ALL_SHAPES) if number else (tuning.first, COMMON_SHAPES)
            )
            scorer = Scorer(bitext, learn(bitext, matches, trusted), weights, shapes)
            redraft = partial(_draft, scorer, number < SEARCHING_PASSES, by_piece)
            drafts = done = list(by_pair.map(redraft, range(len(bitext)), drafts))
            yield scorer, done
            before, matches = matches, [draft.matches() for draft in done]
            trusted = [draft.matches(TRUSTED) for draft in done]
            if number + 1 >= LEAST_PASSES and _share_new(matches, before) <= SETTLED:
                return


def _share_new(matches: list[Places], before: list[Places]) -> float:
    now, then = (np.concatenate(beads)[:, 1::2] @ (2**32, 1) for beads in (matches, before))
    return len(np.setdiff1d(now, then, assume_unique=True)) / max(len(now), 1)


def _draft(scorer: Scorer, searching: bool, pool: Executor, pair: int, last: Draft | None) -> Draft:
    bitext = scorer.bitext
    ends = bitext.source.ends, bitext.target.ends
    chain = bitext.corners(pair)
    if last:
        chain = anchors.from_beads(bitext, pair, last.matches(ANCHORING))
    if searching:
        chain = anchors.from_words(bitext, pair, scorer.knowledge.lexicon, chain)
    if last:
        model = lengths.estimate(*ends, last.matches(TRUSTED), last.model)
    else:
        model = lengths.guess(*ends, chain)

    radius = max(LEAST_RADIUS, SPARE_CELLS // (2 * len(bitext.source.ends)))
    band = around(chain, guide(chain, *ends), radius, MARGIN)
    table = scorer.empty_table(band)
    list(pool.map(lambda piece: scorer.fill(table, piece, pair, model), band.pieces(_PIECE)))
    totals = lattice.to_posteriors(band, scorer.shapes, table, scorer.gaps)
    return Draft(model, lattice.likeliest_beads(band, scorer.shapes, table, totals))
