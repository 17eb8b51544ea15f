"""Choosing among the shortlisted beads, with evidence that is too dear to find for a whole band."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences import lattice
from fidelign.sentences.band import Band, covering
from fidelign.sentences.evidence import clauses, lengths, links
from fidelign.sentences.hybrid.knowledge import learn
from fidelign.sentences.hybrid.passes import ALL_SHAPES, Stage
from fidelign.sentences.hybrid.reading import Reading, paths_by_pair
from fidelign.sentences.hybrid.scorer import Scorer
from fidelign.sentences.hybrid.weights import Weights
from fidelign.sentences.lattice import IMPOSSIBLE, Path

if TYPE_CHECKING:
    from fidelign.encoder.model import Encoder

TEACHING = 0.3  # the confidence from which a bead teaches links
DOUBT = 1e-3  # a bead is encoded unless its chance is within this of 0 or 1
# Sentences in a block. Links are learnt within one, and its vectors are held at once.
LINKED_BLOCK, ENCODED_BLOCK = 12_000, 4000

Details = dict[str, Scores]


def with_links(stage: Stage, weights: Weights, pool: Executor) -> Stage:
    """Rescore by clauses, and by where in a bead its words find their translations."""
    clues = stage.scorer.clues
    scorer = Scorer(clues, learn(clues, stage.paths), None, weights, ALL_SHAPES)
    known = np.vstack([*(path.matches(TEACHING) for path in stage.paths), *clues.bitext.pins])
    rescore = partial(_link_block, scorer, clues.translated(known))
    blocks = pool.map(rescore, _blocks(stage.readings, LINKED_BLOCK))
    readings = list(chain.from_iterable(blocks))
    return Stage(scorer, readings, paths_by_pair(clues.bitext, readings))


def with_vectors(stage: Stage, weights: Weights, encoder: "Encoder") -> Stage:
    """Rescore the beads that are still in doubt by an encoder's vectors."""
    from fidelign.sentences.evidence import vectors

    clues = stage.scorer.clues
    scorer = Scorer(clues, stage.scorer.knowledge, None, weights, ALL_SHAPES)
    sentences = clues.bitext.source.sentences, clues.bitext.target.sentences
    ends = clues.source.ends, clues.target.ends

    def find(beads: Places, chances: Scores) -> Details:
        doubtful = chances < 1 - DOUBT
        details = {"settled": (~doubtful).astype(np.float32)}
        shortlist = Path(beads[doubtful], chances[doubtful])
        found = vectors.features(encoder, sentences, ends, shortlist) if doubtful.any() else {}
        for name, values in found.items():
            details[name] = np.zeros(len(beads), np.float32)
            details[name][doubtful] = values
        return details

    readings = []
    for block in _blocks(stage.readings, ENCODED_BLOCK):
        readings += _rescored(scorer, [_narrowed(reading) for reading in block], find)
    return Stage(scorer, readings, paths_by_pair(clues.bitext, readings))


def shortlist_band(reading: Reading) -> Band:
    """The least band that holds a reading's path and shortlist."""
    beads = np.vstack([reading.path.beads, reading.shortlist.beads])
    return covering(np.vstack([beads[:, ::2], beads[:, 1::2]]))


def _blocks(readings: Sequence[Reading], size: int) -> Iterator[list[Reading]]:
    """Neighbouring readings, in even blocks of about so many sentences or fewer."""
    reached = np.cumsum([(r.path.beads[:, 1::2] - r.path.beads[:, ::2]).sum() for r in readings])
    numbers = np.maximum(reached - 1, 0) * (reached[-1] // size + 1) // max(reached[-1], 1)
    for block in np.split(np.arange(len(readings)), np.flatnonzero(np.diff(numbers)) + 1):
        yield [readings[n] for n in block]


def _link_block(scorer: Scorer, known: Places, block: list[Reading]) -> list[Reading]:
    clues = scorer.clues

    def find(beads: Places, _: Scores) -> Details:
        ends = clues.source.ends, clues.target.ends
        outliers = [lengths.outliers(*ends, each.shortlist.beads, each.model) for each in block]
        return clauses.features(clues.stems.layouts, beads) | {
            "length_outlier": np.concatenate(outliers),
            "links": links.evidence(clues.stems, clues.guesses, known, beads),
        }

    return _rescored(scorer, block, find)


def _narrowed(reading: Reading) -> Reading:
    kept = reading.shortlist.values > DOUBT
    details = {name: values[kept] for name, values in reading.details.items()}
    return replace(reading, shortlist=reading.shortlist.only(kept), details=details)


def _rescored(
    scorer: Scorer, block: list[Reading], find: Callable[[Places, Scores], Details]
) -> list[Reading]:
    """Find more details for all of a block's shortlists at once, and search each again."""
    beads, chances = lattice.joined(reading.shortlist for reading in block)
    details, first, rescored = find(beads, chances) if len(beads) else {}, 0, []
    for reading in block:
        end = first + len(reading.shortlist.beads)
        own = reading.details | {name: values[first:end] for name, values in details.items()}
        reading = replace(reading, details=own)
        rescored.append(_search(scorer, reading) if end > first else reading)
        first = end
    return rescored


def _search(scorer: Scorer, reading: Reading) -> Reading:
    band, beads = shortlist_band(reading), reading.shortlist.beads
    table = scorer.table(band, reading.pair, reading.model)
    entries = lattice.entries_of(band, scorer.shapes, beads)
    scores = table[entries]
    for name, values in reading.details.items():
        scores += getattr(scorer.weights, name) * values
    table[:, 2:], table[entries] = IMPOSSIBLE, scores
    path = lattice.likeliest_beads(band, scorer.shapes, table, scorer.gaps)
    return replace(reading, path=path, shortlist=Path(beads, table[entries]))
