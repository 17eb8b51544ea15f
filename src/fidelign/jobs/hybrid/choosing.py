"""For each segment: an exact match, else a repaired close match, else the engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fidelign.core.engines import Engine, Rendering, Request
from fidelign.core.markup import Tags
from fidelign.core.translation import Origin
from fidelign.jobs.hybrid.pivots import linked_span
from fidelign.jobs.hybrid.repairing import Case, Repair, repair
from fidelign.jobs.hybrid.terms import Term, Terms
from fidelign.memory.markup import lift, lower
from fidelign.memory.pieces import Piece
from fidelign.memory.search import Searcher
from fidelign.memory.tags import nested, place_tags, stretches

# Chosen on text that was held out of a memory: see the suite "hybrid-dev" of the benchmarks.
LEAST = 60  # the lowest score of a match that is repaired
_CHRF_AT_ZERO, _CHRF_SLOPE = 0.1, 0.8  # a repair's chrF against its match's score
_CONTESTED = 0.9


class Outcome(NamedTuple):
    """A piece's translation. It is ``misplaced`` if some formatting found no sure place."""

    text: str
    tags: Tags
    origin: Origin
    confidence: float
    misplaced: bool = False


@dataclass(frozen=True)
class Hybrid:
    """Any of the three may be missing. An engine ``in_context`` can fill a hole between words."""

    engine: Engine | None
    in_context: bool
    terms: Terms

    def translate(self, pieces: Sequence[Piece], searcher: Searcher | None) -> list[Outcome]:
        """The pieces come with their matches."""
        bare = [lift(piece.text, piece.tags) for piece in pieces]
        terms = [self.terms.find(text) for text, _ in bare]
        outcomes: dict[int, Outcome] = {}
        cases: dict[int, Case] = {}
        for n, piece in enumerate(pieces):
            match = piece.match
            if match and match.score == 100 and all(t.is_obeyed(match.target) for t in terms[n]):
                trust = _CONTESTED if piece.contested else 1
                outcomes[n] = Outcome(match.target, match.tags, "memory", trust, match.misplaced)
            elif not any(map(str.isalpha, bare[n][0])):
                outcomes[n] = Outcome(piece.text, piece.tags, "copied", 1)
            elif match:
                cases[n] = Case(bare[n][0], match, terms[n])
        repairs = (
            repair(list(cases.values()), searcher, self.engine, self.in_context) if searcher else []
        )
        for (n, case), repaired in zip(cases.items(), repairs, strict=True):
            if repaired and all(term.is_obeyed(repaired.text) for term in case.terms):
                outcomes[n] = _repaired(*bare[n], case, repaired)
        rest = [n for n in range(len(pieces)) if n not in outcomes]
        if self.engine:
            found = _rendered(self.engine, [bare[n][0] for n in rest], [terms[n] for n in rest])
            outcomes |= {n: _tagged(*bare[n], each) for n, each in zip(rest, found, strict=True)}
        return [
            outcomes.get(n) or Outcome(piece.text, piece.tags, "untranslated", 0)
            for n, piece in enumerate(pieces)
        ]


def _rendered(engine: Engine, texts: list[str], terms: list[list[Term]]) -> list[Rendering]:
    """Terms are forced only if the engine does not use them: alone, it also inflects them."""
    requests = [Request(text) for text in texts]
    distinct = list(dict.fromkeys(requests))
    known = dict(zip(distinct, engine.render(distinct) if distinct else (), strict=True))
    for n, (text, own) in enumerate(zip(texts, terms, strict=True)):
        if not all(term.is_obeyed(known[requests[n]].text) for term in own):
            requests[n] = Request(text, tuple(term.fixed(text) for term in own))
    if again := list(dict.fromkeys(each for each in requests if each not in known)):
        known |= zip(again, engine.render(again), strict=True)
    return [known[request] for request in requests]


def _repaired(source: str, tags: Tags, case: Case, repaired: Repair) -> Outcome:
    present = {tag[1:] if tag.number > 0 else tag[3:] for tag in repaired.tags}
    lacking = [each for each in stretches(tags) if not present & {each.first[1:], each.first[3:]}]
    placed, unsure = place_tags(source, lacking, repaired.text)
    text, own = lower(repaired.text, nested(stretches(repaired.tags) + placed))
    trust = _CHRF_AT_ZERO + _CHRF_SLOPE * case.match.score / 100
    return Outcome(text, own, "repaired", trust, unsure)


def _tagged(source: str, tags: Tags, found: Rendering) -> Outcome:
    placed, unsure = place_tags(source, stretches(tags), found.text, partial(linked_span, found))
    return Outcome(*lower(found.text, nested(placed)), "engine", found.confidence, unsure)
