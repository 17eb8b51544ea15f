"""What one pass learns about the documents, for the next pass to use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence import boundaries
from fidelign.sentences.evidence.times import Clock, synchronise
from fidelign.sentences.hybrid.clues import Clues, Side
from fidelign.sentences.lattice import LONGEST, Path

_PRIOR_BEADS = 30  # what a wider estimate of the shapes is worth beside a narrower one
_LONGEST_OMISSION = 4  # sentences in a row. More make a gap, which has its own state
_RARE_OMISSION = 0.01  # of the length


@dataclass(frozen=True)
class Knowledge:
    """The boundaries are shared by all pairs. The shapes and omissions are each pair's own."""

    source_joining: Scores  # [kind]
    target_joining: Scores
    agreement: Scores  # [source kind, target kind]
    shapes: list[NDArray[np.float64]]  # [a, b]: the log of that shape's frequency
    source_omission: Scores  # [pair]: 0 when all is translated, about 3 when a fifth is not
    target_omission: Scores
    clocks: list[Clock | None]  # for subtitles


def learn(clues: Clues, paths: Sequence[Path]) -> Knowledge:
    """Learn from each pair's beads."""
    matches = [path.matches() for path in paths]
    beads = np.concatenate(matches)
    source, target = clues.source.boundaries, clues.target.boundaries
    extra = np.add.outer(np.arange(LONGEST + 1), np.arange(LONGEST + 1)) - 2.0
    overall = _shape_frequencies(beads, 0.65 * 0.17 ** np.maximum(extra, 0))
    return Knowledge(
        boundaries.joining_odds(source, beads[:, :2]),
        boundaries.joining_odds(target, beads[:, 2:]),
        boundaries.learnt_agreement(source, target, beads),
        [np.log(_shape_frequencies(own, overall)) for own in matches],
        np.array([_omission(clues.source, own[:, :2]) for own in matches], np.float32),
        np.array([_omission(clues.target, own[:, 2:]) for own in matches], np.float32),
        [_clock(clues.bitext, pair, path) for pair, path in enumerate(paths)],
    )


def _clock(bitext: Bitext, pair: int, path: Path) -> Clock | None:
    if not all(document.times for document in bitext.pairs[pair]):
        return None
    source, target = (
        np.array(document.times)[text.numbers[pair]]
        for document, text in zip(bitext.pairs[pair], bitext.texts, strict=True)
    )
    if not (len(source) and len(target)):
        return None
    return synchronise(source, target, bitext.corners(pair)[0], path.matches(0.5))


def _shape_frequencies(beads: Places, prior: NDArray[np.float64]) -> NDArray[np.float64]:
    counts = _PRIOR_BEADS * prior
    sizes = np.minimum(beads[:, 1::2] - beads[:, ::2], LONGEST)  # a pin may be any size
    np.add.at(counts, tuple(sizes.T), 1)
    return counts / (len(beads) + _PRIOR_BEADS)


def _omission(side: Side, spans: Places) -> float:
    """How much of one side is left out here and there between the matched spans, on a log scale."""
    firsts, ends = np.sort(spans, axis=0).T
    short = firsts[1:] - ends[:-1] <= _LONGEST_OMISSION
    omitted = (side.ends[firsts[1:]] - side.ends[ends[:-1]])[short].sum()
    matched = (side.ends[ends] - side.ends[firsts]).sum()
    return float(np.log1p(omitted / (omitted + matched + 1000) / _RARE_OMISSION))
