"""Repairing close matches from the glossary, the engine or other examples."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from fidelign.core.engines import Engine, Fixed, Rendering, Request
from fidelign.core.markup import Tags
from fidelign.core.matches import Match, Span
from fidelign.core.spacing import join_words
from fidelign.jobs.hybrid.pivots import linked_span, merged, pivot_links
from fidelign.jobs.hybrid.terms import Term
from fidelign.memory.examples import Examples
from fidelign.memory.markup import lift
from fidelign.memory.repair import Hole, find_holes, find_mismatches
from fidelign.memory.search import Searcher
from fidelign.memory.tags import edited
from fidelign.memory.values import Edit

_STAND_IN = "_"  # the source of a stretch that is kept


class Case(NamedTuple):
    """A segment without typed markup, its match, and the terms in it."""

    text: str
    match: Match
    terms: Sequence[Term]


class Repair(NamedTuple):
    """``kept`` is the share of the text that is the match's."""

    text: str
    tags: Tags
    kept: float


def repair(
    cases: Sequence[Case], searcher: Searcher, engine: Engine | None, in_context: bool
) -> list[Repair | None]:
    """An engine that works ``in_context`` sees the kept words, and is trusted before examples.

    None for a match in which the words to replace cannot be found.
    """
    sources = [lift(case.match.source, ())[0] for case in cases]
    targets = [lift(case.match.target, case.match.tags) for case in cases]
    mismatches = [
        find_mismatches(
            case.text, source, target, [t.span for t in case.terms if not t.is_obeyed(target)]
        )
        for case, source, (target, _) in zip(cases, sources, targets, strict=True)
    ]
    broken = [n for n, own in enumerate(mismatches) if own]
    repairs: list[Repair | None] = [
        None if own else Repair(*target, 1) for target, own in zip(targets, mismatches, strict=True)
    ]
    if not broken:
        return repairs
    phrases = [
        text[slice(*span)]
        for n in broken
        for mismatch in mismatches[n]
        for text, span in zip((cases[n].text, sources[n]), mismatch, strict=True)
    ]
    examples = Examples(searcher, [(sources[n], targets[n][0]) for n in broken], phrases)
    links = dict(zip(broken, examples.links, strict=True))
    known = engine.render([Request(sources[n]) for n in broken]) if engine else []
    for n, own in zip(broken, known, strict=False):
        pivots = pivot_links(sources[n], targets[n][0], own)
        links[n] = merged(links[n], pivots) if examples.are_many else pivots
    found = {n: find_holes(mismatches[n], sources[n], targets[n][0], links[n]) for n in broken}
    holes = {n: own for n, own in found.items() if own is not None}
    wholes = (
        engine.render([Request(cases[n].text) for n in holes]) if engine and not in_context else []
    )
    requests = [
        _request(
            cases[n],
            targets[n][0],
            own,
            partial(_filling, cases[n].text, examples, whole, in_context),
        )
        for (n, own), whole in zip_longest(holes.items(), wholes)
    ]
    texts = [each.text for each in engine.render(requests)] if engine else map(_joined, requests)
    for (n, gaps), text in zip(holes.items(), texts, strict=True):
        target, tags = targets[n]
        text = _capitalised(text, target, cases[n].text)
        kept = len(target) - sum(end - start for (start, end), _ in gaps)
        moved = edited(target, tags, _edits(target, gaps, text))[1] if tags else ()
        repairs[n] = Repair(text, moved, min(kept / max(len(text), 1), 1))
    return repairs


def _filling(
    query: str, examples: Examples, whole: Rendering | None, in_context: bool, span: Span
) -> str | None:
    """A stretch's translation, unless that is left to the engine. ``whole`` is the engine's own."""
    if in_context:
        return None
    phrase = query[slice(*span)].strip()
    if whole is None:
        return examples.piecewise(phrase)
    if not any(map(str.isalpha, phrase)):
        return phrase
    own = linked_span(whole, span)
    if own and own[1] - own[0] <= 3 * len(phrase) + 6:
        return whole.text[slice(*own)]
    return examples.translation(phrase) if examples.are_many else None


def _request(
    case: Case, target: str, holes: list[Hole], fill: Callable[[Span], str | None]
) -> Request:
    """The kept stretches and the holes' sources, in the order of the translation."""
    items: list[tuple[str, str | None]] = []  # a source, and its translation if that is settled
    done = 0

    def add(start: int, end: int) -> None:
        if phrase := case.text[start:end].strip():
            items.append((phrase, fill((start, end))))

    for (start, end), (first, stop) in [*holes, Hole((len(target),) * 2, (0, 0))]:
        if kept := target[done:start].strip():
            moved = not done and items and case.match.source[:1].isupper() and kept[1:2].islower()
            named = kept.split()[0] in case.text.split()[1:]
            items.append((_STAND_IN, kept[0].lower() + kept[1:] if moved and not named else kept))
        for term in (each for each in case.terms if first <= each.span[0] and each.span[1] <= stop):
            add(first, term.span[0])
            items.append((case.text[slice(*term.span)], term.fixed(case.text).target))
            first = term.span[1]
        add(first, stop)
        done = end
    text, fixed = "", []
    for source, settled in items:
        text += " " * bool(text) + source
        fixed += [Fixed((len(text) - len(source), len(text)), settled)] if settled else []
    return Request(text, tuple(fixed), walls=True)


def _joined(request: Request) -> str:
    return join_words(each.target for each in request.fixed)


def _capitalised(text: str, target: str, query: str) -> str:
    """As the query starts, unless the match's translation starts in its own way."""
    if query[:1].isupper() and text[:1].islower() and not target[:1].islower():
        return text[0].upper() + text[1:]
    return text


def _edits(target: str, holes: list[Hole], text: str) -> list[Edit]:
    """What turns the match's translation into the repaired one, by where its stretches now are."""
    edges = [0, *(at for hole in holes for at in hole.target), len(target)]
    edits, old, new, lower = [], 0, 0, text.lower()
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        kept = target[start:end].strip()
        if kept and (at := lower.find(kept.lower(), new)) >= 0:
            start = target.index(kept, start)
            edits += _edit(target, old, start, text[new:at])
            old, new = start + len(kept), at + len(kept)
    return edits + _edit(target, old, len(target), text[new:])


def _edit(target: str, start: int, end: int, new: str) -> list[Edit]:
    """Without the spaces that both have at their ends, so that a tag stays beside its word."""
    if new[:1] == target[start:end][:1] == " ":
        start, new = start + 1, new[1:]
    if new[-1:] == target[start:end][-1:] == " ":
        end, new = end - 1, new[:-1]
    return [((start, end), new)] if target[start:end] != new else []
