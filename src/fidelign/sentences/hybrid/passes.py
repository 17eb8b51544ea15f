"""Finding the path: align, learn from the result, and align again in a narrower band."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from fidelign.lexical.lexicon import Lexicon, learn_lexicon
from fidelign.lexical.ragged import Places
from fidelign.sentences import lattice, stretches
from fidelign.sentences.band import around, guide
from fidelign.sentences.evidence import lengths
from fidelign.sentences.evidence.lengths import LengthModel
from fidelign.sentences.hybrid import anchors
from fidelign.sentences.hybrid.clues import Clues
from fidelign.sentences.hybrid.knowledge import learn
from fidelign.sentences.hybrid.reading import Reading, paths_by_pair, shortlist
from fidelign.sentences.hybrid.scorer import Scorer
from fidelign.sentences.hybrid.weights import Tuning
from fidelign.sentences.lattice import LONGEST, NO_PATH, Path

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
PROBING_PASSES = range(2, 6)  # these also try each unmatched passage against the others
TRUSTED = 0.5  # the confidence from which a bead teaches the lexicon
ANCHORING = 0.8  # and from which it anchors the next band
MARGIN = 2  # cells around the anchors, in each direction
# Between distant anchors the band has at least this radius, and more while it stays so small.
LEAST_RADIUS, SPARE_CELLS = 24, 1_000_000


class Stage(NamedTuple):
    """The state after a pass, or after rescoring."""

    scorer: Scorer
    readings: list[Reading]
    paths: list[Path]  # for each pair


class _Stretch(NamedTuple):
    pair: int
    model: LengthModel
    chain: Places
    is_probe: bool


def passes(
    clues: Clues, tuning: Tuning, pool: Executor, start: Sequence[Path] = ()
) -> Iterator[Stage]:
    """Each pass in turn. The first learns from the paths in ``start``, if there are any."""
    pairs, ends = range(len(clues.bitext)), (clues.source.ends, clues.target.ends)
    paths = list(start) or [NO_PATH for _ in pairs]
    models: Sequence[LengthModel | None] = [None for _ in pairs]
    readings: list[Reading] = []
    for number in range(MOST_PASSES):
        weights, shapes = (tuning.later, ALL_SHAPES) if number else (tuning.first, COMMON_SHAPES)
        trusted = [
            clues.translated(np.vstack([path.matches(TRUSTED), pins]))
            for path, pins in zip(paths, clues.bitext.pins, strict=True)
        ]
        lexicon = pool.submit(learn_lexicon, clues.stems, clues.guesses, np.concatenate(trusted))
        knowledge = learn(clues, paths)
        if number:
            models = lengths.estimate(*ends, trusted, [reading.model for reading in readings])
        scorer = Scorer(clues, knowledge, lexicon.result(), weights, shapes)
        plan = partial(_plan, clues, lexicon.result(), number)
        planned = chain.from_iterable(pool.map(plan, pairs, paths, models))
        may_end = number + 1 >= LEAST_PASSES
        readings = list(pool.map(partial(_read, scorer, may_end), list(planned)))
        before, paths = paths, paths_by_pair(clues.bitext, readings)
        yield Stage(scorer, readings, paths)
        if may_end and _share_new(paths, before) <= SETTLED:
            return


def _share_new(paths: Sequence[Path], before: Sequence[Path]) -> float:
    """The share of the two-sided beads that end where none ended before."""
    now, then = (
        np.concatenate([path.matches() for path in each])[:, 1::2] @ (2**32, 1)
        for each in (paths, before)
    )
    return float(np.isin(now, then, invert=True).sum()) / max(len(now), 1)


def _plan(
    clues: Clues, lexicon: Lexicon, number: int, pair: int, last: Path, model: LengthModel | None
) -> list[_Stretch]:
    """A pair's stretches for a pass."""
    found = last.only(lattice.two_sided(last.beads) & (last.values >= ANCHORING))
    if number < SEARCHING_PASSES:
        found = anchors.from_words(clues, pair, lexicon, found.beads)
    corners, pins = clues.bitext.corners(pair), clues.bitext.pins[pair]
    chains = stretches.lay_out(corners, pins, found)
    probes = []
    if number in PROBING_PASSES:
        probes = stretches.probes(corners, np.vstack([found.beads, pins]), 2 * _radius(clues))
    model = model or lengths.guess(clues.source.ends, clues.target.ends, chains)
    return [_Stretch(pair, model, each, n >= len(chains)) for n, each in enumerate(chains + probes)]


def _radius(clues: Clues) -> int:
    return max(LEAST_RADIUS, SPARE_CELLS // (2 * len(clues.source.ends)))


def _read(scorer: Scorer, listing: bool, stretch: _Stretch) -> Reading:
    pair, model, cells, is_probe = stretch
    if stretches.is_empty(cells):
        return Reading(pair, model, stretches.leftovers(cells), NO_PATH)
    ends = scorer.clues.source.ends, scorer.clues.target.ends
    band = around(cells, guide(cells, *ends), _radius(scorer.clues), MARGIN)
    table = scorer.table(band, pair, model)
    path = lattice.likeliest_beads(band, scorer.shapes, table, scorer.gaps)
    if is_probe and len(path.matches(TRUSTED)) < stretches.LEAST_MOVED:
        return Reading(pair, model, NO_PATH, NO_PATH)
    rivals = shortlist(band, scorer.shapes, table, path) if listing else NO_PATH
    return Reading(pair, model, path, rivals)
