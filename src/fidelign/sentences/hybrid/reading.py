"""What a search of one stretch finds: its path, and the beads that were nearly chosen."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences import lattice, stretches
from fidelign.sentences.band import Band
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence.lengths import LengthModel
from fidelign.sentences.lattice import NO_PATH, Path

# A shortlist this long holds over 99% of the development sets' beads that a path can hold.
_LEAST_CHANCE = 1e-4
_FURTHEST = 30  # columns from the path
_MOST_PER_ROW = 40


@dataclass(frozen=True)
class Reading:
    """A stretch after a search. ``details`` has features of the shortlist, by weight's name."""

    pair: int
    model: LengthModel
    path: Path
    shortlist: Path
    details: dict[str, Scores] = field(default_factory=dict)


def shortlist(band: Band, shapes: Places, posteriors: Scores, path: Path) -> Path:
    """The two-sided beads that have a chance, with that chance."""
    if not len(matches := path.matches()):
        return NO_PATH
    beads, chances = likely = lattice.likely_matches(band, shapes, posteriors, _LEAST_CHANCE)
    near = abs(beads[:, 3] - np.interp(beads[:, 1], matches[:, 1], matches[:, 3])) <= _FURTHEST
    kept, most = np.flatnonzero(near), _MOST_PER_ROW * len(band.low)
    if len(kept) > most:
        kept = np.sort(kept[np.argpartition(-chances[kept], most)[:most]])
    return likely.only(kept)


def paths_by_pair(bitext: Bitext, readings: Iterable[Reading]) -> list[Path]:
    """The readings of each pair's stretches, merged."""
    paths: list[list[Path]] = [[] for _ in range(len(bitext))]
    for reading in readings:
        paths[reading.pair].append(reading.path)
    return [stretches.merge(own) for own in paths]
