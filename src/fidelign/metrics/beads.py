"""Strict and lax F1 of sentence alignments, as defined by Thompson and Koehn (2019)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from fidelign.core.alignment import Bead

_Sides = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class FScore:
    """Precision, recall and their harmonic mean."""

    precision: float
    recall: float
    f1: float

    def __str__(self) -> str:
        return f"P {self.precision:.4f}  R {self.recall:.4f}  F1 {self.f1:.4f}"


@dataclass(frozen=True)
class BeadScores:
    """A strict hit is the identical bead. A lax hit shares a sentence on each side with one."""

    strict: FScore
    lax: FScore

    def __str__(self) -> str:
        return f"strict  {self.strict}\nlax     {self.lax}"


def score_beads(
    documents: Iterable[tuple[Sequence[Bead], Sequence[Bead]]], coarse: bool = False
) -> BeadScores:
    """Score (found, gold) for each document, summing the counts over all of them.

    Precision is over all the beads found. Recall is over the gold beads with two sides.
    """
    precision: Counter[str] = Counter()
    recall: Counter[str] = Counter()
    for found_beads, gold_beads in documents:
        found = _distinct(_joined_within(found_beads, gold_beads) if coarse else found_beads)
        gold = _distinct(gold_beads)
        precision += _count_hits(found, gold)
        recall += _count_hits(set(filter(all, gold)), found)

    def f_score(kind: str) -> FScore:
        p, r = (counts[kind] / max(counts["all"], 1) for counts in (precision, recall))
        return FScore(p, r, 2 * p * r / (p + r) if p + r else 0.0)

    return BeadScores(f_score("strict"), f_score("lax"))


def _distinct(beads: Iterable[Bead]) -> set[_Sides]:
    return {(bead.source, bead.target) for bead in beads if bead.source or bead.target}


def _count_hits(beads: set[_Sides], others: set[_Sides]) -> Counter[str]:
    holding = defaultdict(list)
    for source, target in others:
        for sentence in source:
            holding[sentence].append(set(target))
    overlapping = {
        (source, target)
        for source, target in beads
        if any(theirs.intersection(target) for sentence in source for theirs in holding[sentence])
    }
    same = beads & others
    return Counter(all=len(beads), strict=len(same), lax=len(same | overlapping))


def _joined_within(beads: Sequence[Bead], gold: Sequence[Bead]) -> list[Bead]:
    """Join each run of beads that lie wholly inside one gold bead."""
    source_home = {n: home for home, bead in enumerate(gold) for n in bead.source}
    target_home = {n: home for home, bead in enumerate(gold) for n in bead.target}

    def home(bead: Bead) -> object:
        homes = {*map(source_home.get, bead.source), *map(target_home.get, bead.target)}
        return homes.pop() if len(homes) == 1 and None not in homes else object()

    runs = (list(run) for _, run in groupby(beads, home))
    return [
        Bead(tuple(chain(*(b.source for b in run))), tuple(chain(*(b.target for b in run))))
        for run in runs
    ]
