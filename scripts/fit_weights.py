"""Fit the aligner's weights as a conditional random field, on development sets only.

    python scripts/fit_weights.py DATA/textberg/dev DATA/mac/dev

Each folder holds NAME.src and NAME.tgt, one sentence a line, and NAME.gold with their beads. Each
set is seen whole and document by document, since the lexicon is weaker on little text. It is also
seen with passages cut out, since the sets themselves have no long gaps.
"""

import json
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from fidelign.core.alignment import Bead
from fidelign.core.document import Document
from fidelign.formats.beads import read_beads
from fidelign.formats.plain import read_line_document
from fidelign.sentences import anchors, hybrid, lattice, weights
from fidelign.sentences.band import Band, around, guide
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence.kernels import add_spans
from fidelign.sentences.lattice import LONGEST, Gaps
from fidelign.sentences.scorer import Scorer
from fidelign.sentences.weights import Tuning, Weights
from fidelign.words.ragged import Places, Scores

ROUNDS = 2  # what is learnt from the documents depends on the weights, so fit more than once
FORCING = 40.0  # the bonus that makes a path take the gold beads
GAPS = [Weights._fields.index(name) for name in ("gap_opening", "gap_sentence")]
PULL = 0.1  # of every weight towards zero
STEEP = ("words", "gap_sentence")
UNSEEN = ("shared_paragraphs",)  # the sets mark no paragraphs; the feature is a log-ratio already
SIDES = (".src", ".tgt")
Gold = tuple[Document, Document, list[Bead]]


@dataclass(frozen=True)
class Example:
    """One pair's lattice, with each feature apart."""

    band: Band
    shapes: Places
    features: Scores  # [weight, cell * shape]
    bonus: Scores  # [cell, shape]
    share: float

    def loss(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log-probability of the gold beads, and its gradient."""
        scores = (values.astype(np.float32) @ self.features).reshape(self.bonus.shape)
        free, free_counts = self._expect(scores, values)
        forced, forced_counts = self._expect(scores + self.bonus, values)
        return self.share * (free - forced), self.share * (free_counts - forced_counts)

    def _expect(self, scores: Scores, values: np.ndarray) -> tuple[float, np.ndarray]:
        posteriors = scores.copy()
        totals = lattice.to_posteriors(self.band, self.shapes, posteriors, Gaps(*values[GAPS]))
        counts = (self.features @ posteriors.ravel()).astype(np.float64)
        counts[GAPS] = totals.gaps, totals.skipped_rows.sum() + totals.skipped_columns.sum()
        return totals.log_z, counts


def read_set(folder: Path) -> list[Gold]:
    return [
        (*(read_line_document(path.with_suffix(side)) for side in SIDES), read_beads(path))
        for path in sorted(folder.glob("*.gold"))
    ]


def damaged(gold: Gold, chance: random.Random) -> Gold:
    """The pair with a few passages cut from one side or the other."""
    *documents, beads = gold
    cut: list[set[int]] = [set(), set()]
    for _ in range(1 + len(beads) // 150):
        first, side = chance.randrange(len(beads)), chance.randrange(2)
        cut[side].update(*(bead[side] for bead in beads[first : first + chance.randint(3, 50)]))
    numbers = []
    for side, document in enumerate(documents):
        kept = [n for n in range(len(document.segments)) if n not in cut[side]]
        numbers.append({old: new for new, old in enumerate(kept)})
        documents[side] = replace(document, segments=[document.segments[n] for n in kept])
    return *documents, [
        Bead(*(tuple(new[n] for n in bead[side] if n in new) for side, new in enumerate(numbers)))
        for bead in beads
    ]


def example(scorer: Scorer, pair: int, draft: hybrid.Draft, gold: list[Bead], share: float):
    """A lattice around the gold beads. Crossing and oversized ones are left to the model."""
    bitext, shapes = scorer.bitext, scorer.shapes.tolist()
    top, left = bitext.corners(pair)[0]
    rows, reached = [], (0, 0)
    for source, target, _ in sorted(bead for bead in gold if bead.source and bead.target):
        span = (source[0], source[-1] + 1, target[0], target[-1] + 1)
        size = [span[1] - span[0], span[3] - span[2]]
        in_order = span[0] >= reached[0] and span[2] >= reached[1]
        if size == [len(source), len(target)] and size in shapes and in_order:
            rows.append(span)
            reached = span[1], span[3]
    beads = np.array(rows) + np.array([top, top, left, left])
    chain = anchors.from_beads(bitext, pair, beads[5::10])
    band = around(chain, guide(chain, bitext.source.ends, bitext.target.ends), 1000, 3)

    leftovers = [np.zeros(len(side.ends), np.int64) for side in (bitext.source, bitext.target)]
    for bead in gold:
        if not (bead.source and bead.target):
            leftovers[0][[top + n + 1 for n in bead.source]] = 1
            leftovers[1][[left + n + 1 for n in bead.target]] = 1
    penalties = [np.zeros((len(marks), LONGEST + 1), np.float32) for marks in leftovers]
    for marks, penalty in zip(leftovers, penalties, strict=True):
        for count in range(1, LONGEST + 1):
            penalty[:, count] = -FORCING * np.convolve(marks, np.ones(count))[: len(marks)]
    bonus = scorer.empty_table(band)
    add_spans(bonus, band, scorer.shapes, np.zeros(len(shapes), np.float32), *penalties)
    for first, end, target_first, target_end in beads:
        cell = band.starts[end - top] + target_end - band.low[end - top]
        bonus[cell, shapes.index([end - first, target_end - target_first])] = FORCING

    features = np.zeros((len(Weights._fields), *bonus.shape), np.float32)
    for table, name in zip(features, Weights._fields, strict=True):
        alone = Scorer(bitext, scorer.knowledge, Weights(**{name: 1.0}), scorer.shapes)
        alone.fill(table, band, pair, draft.model)
    return Example(band, scorer.shapes, features.reshape(len(features), -1), bonus, share)


def views(sets: list[list[Gold]]) -> Iterator[tuple[list[Gold], float]]:
    """Groups of pairs to align together, each with the share that makes all sets count alike."""
    chance = random.Random(0)
    for pairs in sets:
        share = 1000 / sum(len(beads) for *_, beads in pairs) / 3
        yield pairs, share
        yield [damaged(pair, chance) for pair in pairs], share
        yield from (([pair], share) for pair in pairs)


def fit(examples: list[Example], start: Weights, unused: tuple[str, ...]) -> Weights:
    free = [n for n, name in enumerate(Weights._fields) if name not in unused]
    values = np.array(start, np.float64)
    # Summed word evidence is far larger than the other features; scaling evens out the search.
    scale = np.array([0.1 if Weights._fields[n] in STEEP else 1.0 for n in free])

    def objective(chosen: np.ndarray) -> tuple[float, np.ndarray]:
        values[free] = chosen * scale
        losses, gradients = zip(*(each.loss(values) for each in examples), strict=True)
        return sum(losses) + PULL / 2 * values @ values, (sum(gradients) + PULL * values)[
            free
        ] * scale

    options = {"maxiter": 40, "ftol": 1e-8}
    found = minimize(objective, values[free] / scale, jac=True, method="L-BFGS-B", options=options)
    values[free] = found.x * scale
    return Weights(*values.round(3).tolist())


def refit(sets: list[list[Gold]], tuning: Tuning) -> Tuning:
    first, later = [], []
    for group, share in views(sets):
        results = list(hybrid.passes(Bitext([pair[:2] for pair in group]), tuning, threads=1))
        for examples, (scorer, drafts) in ((first, results[0]), (later, results[-1])):
            for pair, draft in enumerate(drafts):
                examples.append(example(scorer, pair, draft, group[pair][2], share))
    learnt = tuple(name for name in Weights._fields if name.startswith("learnt_"))
    return Tuning(fit(first, tuning.first, UNSEEN + learnt), fit(later, tuning.later, UNSEEN))


def main() -> None:
    sets = [read_set(Path(folder)) for folder in sys.argv[1:]]
    if not sets or not all(sets):
        sys.exit(__doc__)
    tuning = weights.shipped()
    for _ in range(ROUNDS):
        tuning = refit(sets, tuning)
    stored = {name: values._asdict() for name, values in tuning._asdict().items()}
    Path(weights.__file__).with_suffix(".json").write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
