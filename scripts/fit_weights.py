"""Fit the aligner's weights as a conditional random field, on development sets only.

Each folder holds NAME.src and NAME.tgt, one sentence a line, and NAME.gold with their beads. A set
is seen whole and as short documents, since the lexicon is weaker on little text. It is also seen
with the gaps, omissions and paragraphs that it lacks. Line-parallel files add other kinds of text.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from damage import Gold, abridged, from_parallel, in_parts, literal, with_gaps, with_paragraphs
from scipy.optimize import minimize

from fidelign.core.alignment import Bead
from fidelign.formats.beads import read_beads
from fidelign.formats.plain import read_lines
from fidelign.formats.readers.text import read_sentence_lines
from fidelign.lexical.ragged import Places, Scores
from fidelign.options.runtime import RuntimeOptions
from fidelign.sentences import lattice, stretches
from fidelign.sentences.band import Band, around, guide
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.hybrid import confidence, weights
from fidelign.sentences.hybrid.clues import Clues
from fidelign.sentences.hybrid.method import stages
from fidelign.sentences.hybrid.reading import Reading
from fidelign.sentences.hybrid.rescoring import shortlist_band
from fidelign.sentences.hybrid.scorer import Scorer
from fidelign.sentences.hybrid.weights import Calibration, Tuning, Weights
from fidelign.sentences.lattice import IMPOSSIBLE, Gaps
from fidelign.text.segments import line_document

FORCING = 40.0  # the bonus that makes a path take the gold beads
GAPS = [Weights._fields.index(name) for name in ("gap_opening", "gap_sentence")]
PULL = 0.3  # of every weight towards zero
# Taken off the fitted gap weights. A passage put in a gap teaches nothing, and so tends to stay.
CAUTION = 2.0, 0.25
FIXED = ("settled",)
PARALLEL_LINES = 450
SHORT, TINY = 150, 25  # beads in a document


@dataclass(frozen=True)
class Example:
    """One lattice, with each feature apart. Only the ``possible`` entries of its table are kept."""

    band: Band
    shapes: Places
    possible: Places
    used: Places  # the weights whose features are not all zero
    features: Scores  # [used, possible]
    bonus: Scores  # [possible]
    share: float

    def loss(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log-probability of the gold beads, and its gradient."""
        scores = values[self.used].astype(np.float32) @ self.features
        gaps = Gaps(*values[GAPS])
        (free, free_chances, free_gaps), (forced, forced_chances, forced_gaps) = (
            self._expect(each, gaps) for each in (scores, scores + self.bonus)
        )
        gradient = np.zeros(len(values))
        gradient[self.used] = self.features @ (free_chances - forced_chances)
        gradient[GAPS] = free_gaps - forced_gaps
        return self.share * (free - forced), self.share * gradient

    def _expect(self, scores: Scores, gaps: Gaps) -> tuple[float, Scores, np.ndarray]:
        table = np.full((self.band.cells, len(self.shapes)), IMPOSSIBLE, np.float32)
        table.ravel()[self.possible] = scores
        totals = lattice.to_posteriors(self.band, self.shapes, table, gaps)
        skipped = totals.skipped_rows.sum() + totals.skipped_columns.sum()
        return totals.log_z, table.ravel()[self.possible], np.array([totals.gaps, skipped])


class Target:
    """A pair's gold in the lattice's numbers. Crossing beads and odd ones are left to the model."""

    def __init__(self, bitext: Bitext, pair: int, gold: list[Bead]) -> None:
        self.corners = bitext.corners(pair)
        spans = [
            (source[0], source[-1] + 1, target[0], target[-1] + 1)
            for source, target, _ in sorted(gold)
            if source and target
            and source[-1] - source[0] + target[-1] - target[0] == len(source + target) - 2
        ]  # fmt: skip
        beads = np.array(spans) + np.repeat(self.corners[0], 2)
        self.beads = beads[lattice.rising(beads[:, 2], np.ones(len(beads), np.float32))]
        alone = [bead for bead in gold if not (bead.source and bead.target)]
        self._leftovers = [
            np.sort([first + n for bead in alone for n in bead[side]])
            for side, first in enumerate(self.corners[0])
        ]

    def band(self, clues: Clues) -> Band:
        """A band that holds the gold beads and their rivals."""
        anchors = lattice.Path(self.beads[5::10], np.ones(len(self.beads[5::10]), np.float32))
        [chain] = stretches.lay_out(self.corners, self.beads[:0], anchors)
        return around(chain, guide(chain, clues.source.ends, clues.target.ends), 1000, 3)

    def bonus(self, beads: Places) -> Scores:
        """Reward the gold beads, and punish matching a sentence that is left over."""
        powers = 2 ** np.array([45, 30, 15, 0])
        wrong = sum(
            np.diff(np.searchsorted(alone, beads[:, 2 * side : 2 * side + 2])).ravel()
            for side, alone in enumerate(self._leftovers)
        )
        right = np.isin(beads @ powers, self.beads @ powers)
        return (FORCING * (right - wrong) * lattice.two_sided(beads)).astype(np.float32)


def example(scorer: Scorer, reading: Reading, target: Target, share: float) -> Example:
    shapes, shortlisted = scorer.shapes, bool(reading.details)
    band = shortlist_band(reading) if shortlisted else target.band(scorer.clues)
    allowed = np.full((band.cells, len(shapes)), not shortlisted)
    allowed[:, :2] = True
    if shortlisted:
        entries = lattice.entries_of(band, shapes, reading.shortlist.beads)
        allowed[entries] = True
    features = np.zeros((len(Weights._fields), allowed.sum()), np.float32)
    for row, name in zip(features, Weights._fields, strict=True):
        lexicon = scorer.lexicon if name == "words" else None
        alone = Scorer(scorer.clues, scorer.knowledge, lexicon, Weights(**{name: 1.0}), shapes)
        table = alone.table(band, reading.pair, reading.model)
        if name in reading.details:
            table[entries] = reading.details[name]
        row[:] = table[allowed]
    used = np.flatnonzero(features.any(axis=1))
    bonus = target.bonus(lattice.beads_at(band, shapes, *np.nonzero(allowed)))
    return Example(band, shapes, np.flatnonzero(allowed), used, features[used], bonus, share)


def views(sets: list[list[Gold]]) -> Iterator[tuple[list[Gold], float]]:
    """Groups of pairs to align together, each with the share that makes all sets count alike."""
    chance = random.Random(0)
    for pairs in sets:
        share = 250 / max(sum(len(beads) for *_, beads in pairs), 500)
        short = [part for pair in pairs for part in in_parts(pair, SHORT)]
        yield pairs, 1.5 * share
        yield from (([pair], share) for pair in short)
        tiny = [part for pair in pairs for part in in_parts(pair, TINY)]
        yield from (([pair], share) for pair in tiny[::2])
        yield from (([with_gaps(pair, chance)], share / 2) for pair in short)
        yield [literal(pair, chance) for pair in short], 2 * share
        for change in (with_gaps, abridged, with_paragraphs):
            yield [change(pair, chance) for pair in short], share / 2


def fit(examples: list[Example], start: Weights, pool: Executor) -> Weights:
    values = np.array(start)
    sizes = np.zeros(len(values))
    for each in examples:
        sizes[each.used] += abs(each.features).mean(axis=1) / len(examples)
    sizes[GAPS] = 0.1, 3
    fixed = np.isin(Weights._fields, FIXED)
    free = np.flatnonzero((sizes > 0) & ~fixed)
    values[(sizes == 0) & ~fixed] = 0
    scale = (sizes[free] + 0.05) ** -0.5  # evens out the search

    def objective(chosen: np.ndarray) -> tuple[float, np.ndarray]:
        values[free] = chosen * scale
        losses, gradients = zip(*pool.map(lambda each: each.loss(values), examples), strict=True)
        gradient = sum(gradients) + PULL * values
        return sum(losses) + PULL / 2 * values @ values, gradient[free] * scale

    options = {"maxiter": 80, "ftol": 1e-9, "maxcor": 30}
    found = minimize(objective, values[free] / scale, jac=True, method="L-BFGS-B", options=options)
    values[free] = found.x * scale
    values[GAPS] -= CAUTION
    return Weights(*values.round(3).tolist())


def refit(sets: list[list[Gold]], tuning: Tuning, names: Sequence[str], encoder) -> Tuning:
    examples: dict[str, list[Example]] = {name: [] for name in names}
    with ThreadPoolExecutor() as pool:
        for group, share in views(sets):
            bitext = Bitext([pair[:2] for pair in group])
            targets = [Target(bitext, n, pair[2]) for n, pair in enumerate(group)]
            found = dict(stages(bitext, [], tuning, pool, encoder))
            for name in names:
                scorer, readings, _ = found[name]
                if name in ("first", "later"):
                    readings = {reading.pair: reading for reading in readings}.values()
                examples[name] += [
                    example(scorer, reading, targets[reading.pair], share)
                    for reading in readings
                    if name in ("first", "later") or len(reading.shortlist.beads)
                ]
        fitted = {name: fit(examples[name], getattr(tuning, name), pool) for name in names}
    return tuning._replace(**fitted)


def calibrate(sets: list[list[Gold]], tuning: Tuning, encoder) -> Calibration:
    """A logistic regression of whether each bead is in the gold."""
    rows, hits, shares = [], [], []
    with ThreadPoolExecutor() as pool:
        for group, share in views(sets):
            bitext = Bitext([pair[:2] for pair in group])
            *_, (_, stage) = stages(bitext, [], tuning, pool, encoder)
            for number, (path, pair) in enumerate(zip(stage.paths, group, strict=True)):
                gold = {bead[:2] for bead in pair[2]}
                beads = path.beads - np.repeat(bitext.corners(number)[0], 2)
                hits += [(tuple(range(a, b)), tuple(range(c, d))) in gold for a, b, c, d in beads]
                rows.append(confidence.features(path))
                shares += [share] * len(beads)
    signed, shares = np.vstack(rows) * np.where(hits, 1, -1)[:, None], np.array(shares)
    found = minimize(lambda values: shares @ np.logaddexp(0, -signed @ values), Calibration())
    return Calibration(*found.x.round(3).tolist())


class Remembering:
    """An encoder that encodes each sentence once, however many views hold it."""

    def __init__(self, name: str) -> None:
        from fidelign.encoder.model import Encoder

        self._encoder, self._known = Encoder(name, RuntimeOptions()), {}

    def look_up(self, words: Sequence[str]):
        return self._encoder.look_up(words)

    def encode(self, sentences: Sequence[str]):
        import torch

        from fidelign.encoder.model import Encoded

        if new := sorted(set(sentences) - set(self._known)):
            vectors, bounds = self._encoder.encode(new)
            parts = zip(vectors.split([len(own) for own in bounds]), bounds, strict=True)
            self._known.update(zip(new, parts, strict=True))
        vectors, bounds = zip(*(self._known[text] for text in sentences), strict=True)
        return Encoded(torch.cat(vectors), list(bounds))


def read_set(folder: Path) -> list[Gold]:
    return [
        (
            *(
                line_document(
                    side, read_sentence_lines(path.with_suffix(side).read_bytes(), side).blocks
                )
                for side in (".src", ".tgt")
            ),
            read_beads(path),
        )
        for path in sorted(folder.glob("*.gold"))
    ]


def read_parallel(source: Path, target: Path) -> list[Gold]:
    lines = (read_lines(path)[:PARALLEL_LINES] for path in (source, target))
    return [from_parallel(*lines, random.Random(0))]


def save(tuning: Tuning) -> None:
    stored = {
        stage: {name: value for name, value in values._asdict().items() if value}
        for stage, values in tuning._asdict().items()
    }
    Path(weights.__file__).with_suffix(".json").write_text(json.dumps(stored, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--parallel", type=Path, nargs=2, action="append", default=[])
    parser.add_argument("--encoder", default="sentence-transformers/LaBSE")
    arguments = parser.parse_args()
    sets = [read_set(folder) for folder in arguments.sets]
    if not all(sets):
        parser.error("each folder must hold NAME.gold files")
    sets += [read_parallel(*paths) for paths in arguments.parallel]
    # What a stage sees depends on the weights before it, so they are fitted in order.
    tuning = weights.shipped()
    for names in (("first", "later"), ("later",), ("shortlist",), ("shortlist",)):
        tuning = refit(sets, tuning, names, None)
    encoder = Remembering(arguments.encoder)
    tuning = refit(sets, tuning, ("encoded",), encoder)
    save(
        tuning._replace(
            shortlist_confidence=calibrate(sets, tuning, None),
            encoded_confidence=calibrate(sets, tuning, encoder),
        )
    )


if __name__ == "__main__":
    main()
