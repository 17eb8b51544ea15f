"""Matches and occurrences as text for people, and as JSON."""

import json
from collections.abc import Sequence

from fidelign.core.matches import Match, Occurrence, Provenance, Span
from fidelign.formats.plain import one_line


def matches_json(query: str, matches: Sequence[Match], details: bool = False) -> str:
    """One line, with a list."""
    found = []
    for match in matches:
        own: dict[str, object] = dict(zip(Match._fields, match[:4], strict=False))
        if details:
            own |= {"marked": marked_source(query, match), "stored": match.stored}
            own |= match.provenance._asdict()
        found.append(own)
    return json.dumps(found, ensure_ascii=False) if found else "[]"


def match_text(query: str, match: Match) -> str:
    """Its score, kind and origin, and below them the marked source and the translation."""
    head = f"{round(match.score, 1):g}% {match.kind}, {_whence(match.provenance)}"
    lines = [head, marked_source(query, match), match.target]
    lines += [f"(stored as: {match.stored})"] * (match.stored != match.target)
    return "\n  ".join(map(one_line, lines))


def marked_source(query: str, match: Match) -> str:
    """The source with what only it has in [-...-], and what only the query has in {+...+}."""
    query, pieces, done = query.strip(), [], 0
    for (first, stop), (start, end) in match.differences:
        old, new = match.source[start:end], query[first:stop]
        pieces += [match.source[done:start], old and f"[-{old}-]", new and f"{{+{new}+}}"]
        done = end
    return "".join([*pieces, match.source[done:]])


def occurrence_json(found: Occurrence) -> str:
    """One line. ``spans`` are places in the two texts."""
    words = " … ".join(found.target[start:end] for start, end in found.translation)
    spans = {"source": [found.phrase], "target": found.translation}
    own = {"source": found.source, "target": found.target, "translation": words, "spans": spans}
    return json.dumps(own | found.provenance._asdict(), ensure_ascii=False)


def occurrence_text(found: Occurrence) -> str:
    """Both sides and the origin, with tabs between, and with the phrase in [[...]]."""
    sides = _bracketed(found.source, [found.phrase]), _bracketed(found.target, found.translation)
    return "\t".join(map(one_line, (*sides, found.provenance.origin)))


def _bracketed(text: str, spans: Sequence[Span]) -> str:
    for start, end in reversed(spans):
        text = f"{text[:start]}[[{text[start:end]}]]{text[end:]}"
    return text


def _whence(provenance: Provenance) -> str:
    origin, date, author = provenance[:3]
    day = f"{date[:4]}-{date[4:6]}-{date[6:8]}" if date[:8].isdecimal() else date
    return ", ".join(filter(None, (origin, day, author)))
