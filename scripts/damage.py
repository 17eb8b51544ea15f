"""Aligned documents changed as real ones are, with their gold beads carried along."""

import random
from collections.abc import Iterable
from dataclasses import replace

from fidelign import Bead, Document

Gold = tuple[Document, Document, list[Bead]]


def from_parallel(source: list[str], target: list[str], chance: random.Random) -> Gold:
    """Documents from sentence pairs: now and then one side joins two, or leaves one out."""
    texts: tuple[list[str], list[str]] = [], []
    beads, at = [], 0
    while at < len(source):
        size = 2 if chance.random() < 0.1 else 1
        sides, odd = [source[at : at + size], target[at : at + size]], chance.randrange(2)
        if size == 2:
            sides[odd] = [", ".join(text.rstrip(" .。") for text in sides[odd]) + "."]
        elif chance.random() < 0.01:
            sides[odd] = []
        beads.append(
            Bead(*(tuple(range(len(a), len(a + b))) for a, b in zip(texts, sides, strict=True)))
        )
        for text, own in zip(texts, sides, strict=True):
            text += own
        at += size
    return Document("", texts[0]), Document("", texts[1]), beads


def without(gold: Gold, cuts: Iterable[tuple[int, list[Bead]]]) -> Gold:
    """The pair with one side (0 or 1) of some beads taken out."""
    *documents, beads = gold
    cut: list[set[int]] = [set(), set()]
    for side, chosen in cuts:
        cut[side].update(*(bead[side] for bead in chosen))
    numbers = []
    for side, document in enumerate(documents):
        kept = [n for n in range(len(document.segments)) if n not in cut[side]]
        numbers.append({old: new for new, old in enumerate(kept)})
        documents[side] = replace(document, segments=[document.segments[n] for n in kept])
    renumbered = (
        Bead(*(tuple(new[n] for n in bead[side] if n in new) for side, new in enumerate(numbers)))
        for bead in beads
    )
    return *documents, [part for bead in renumbered for part in _apart(bead)]


def _apart(bead: Bead) -> list[Bead]:
    """Sentences that have lost their counterpart are a bead each."""
    if bead.source and bead.target:
        return [bead]
    return [Bead((n,), ()) for n in bead.source] + [Bead((), (n,)) for n in bead.target]


def in_parts(gold: Gold, size: int) -> list[Gold]:
    """Short documents of about so many beads."""
    beads, parts = gold[2], max(round(len(gold[2]) / size), 1)
    bounds = [len(beads) * part // parts for part in range(parts + 1)]
    others = (beads[: bounds[part]] + beads[bounds[part + 1] :] for part in range(parts))
    return [without(gold, [(0, rest), (1, rest)]) for rest in others]


def with_gaps(gold: Gold, chance: random.Random) -> Gold:
    """Passages are missing. Where one on each side is, unrelated texts face each other."""
    beads, cuts = gold[2], []
    for _ in range(1 + len(beads) // 200):
        first, side, size = chance.randrange(len(beads)), chance.randrange(2), chance.randint(3, 40)
        cuts.append((side, beads[first : first + size]))
        if chance.random() < 0.5:
            cuts.append((1 - side, beads[first + size : first + 2 * size]))
    return without(gold, cuts)


def abridged(gold: Gold, chance: random.Random) -> Gold:
    """One side lacks beads here and there."""
    share = chance.uniform(0.05, 0.25)
    dropped = [bead for bead in gold[2] if chance.random() < share]
    return without(gold, [(chance.randrange(2), dropped)])


def literal(gold: Gold, chance: random.Random) -> Gold:
    """Nearly every bead is 1:1, as in a close translation."""
    others = [bead for bead in gold[2] if len(bead.source) != 1 or len(bead.target) != 1]
    dropped = [bead for bead in others if chance.random() < 0.9]
    return without(gold, [(0, dropped), (1, dropped)])


def with_paragraphs(gold: Gold, chance: random.Random) -> Gold:
    """Paragraphs and headings, which the two sides mostly share."""
    *documents, beads = gold
    texts = [list(document.segments) for document in documents]
    ends = [{n for n in range(len(own)) if chance.random() < 0.02} for own in texts]
    for bead in beads:
        if bead.source and bead.target and chance.random() < 0.2:
            short = len(bead.source + bead.target) == 2 and len(texts[1][bead.target[0]]) < 50
            for side in (0, 1):
                last = bead[side][-1]
                if chance.random() < 0.85:
                    ends[side] |= {last - 1, last} if short else {last}
                    texts[side][last] = "# " * short + texts[side][last]
    return *(Document("", own, frozenset(ends[n])) for n, own in enumerate(texts)), beads
