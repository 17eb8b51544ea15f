"""Matches and occurrences as text for people, and as JSON."""

import json
from collections.abc import Sequence
from itertools import pairwise

from fidelign.core.matches import Match, Occurrence, Provenance
from fidelign.formats.plain import one_line

_MARKS = {"same": "{}", "memory": "[-{}-]", "query": "{{+{}+}}"}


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
    return "".join(_MARKS[kind].format(text) for kind, text in difference_pieces(query, match))


def difference_pieces(query: str, match: Match) -> list[tuple[str, str]]:
    """The source in pieces, each of the kind same, memory or query."""
    query, pieces, done = query.strip(), [], 0
    for (first, stop), (start, end) in match.differences:
        pieces += [("same", match.source[done:start]), ("memory", match.source[start:end])]
        pieces.append(("query", query[first:stop]))
        done = end
    return [piece for piece in (*pieces, ("same", match.source[done:])) if piece[1]]


def occurrence_json(found: Occurrence) -> str:
    """One line. ``spans`` are places in the two texts."""
    words = " … ".join(found.target[start:end] for start, end in found.translation)
    spans = {"source": [found.phrase], "target": found.translation}
    own = {"source": found.source, "target": found.target, "translation": words, "spans": spans}
    return json.dumps(own | found.provenance._asdict(), ensure_ascii=False)


def occurrence_text(found: Occurrence) -> str:
    """Both sides and the origin, with tabs between, and with the phrase in [[...]]."""
    sides = (
        "".join(f"[[{piece}]]" if n % 2 else piece for n, piece in enumerate(pieces))
        for pieces in occurrence_pieces(found)
    )
    return "\t".join(map(one_line, (*sides, found.provenance.origin)))


def occurrence_pieces(found: Occurrence) -> list[list[str]]:
    """Each side in pieces, of which every second is the phrase or its translation."""
    return [
        [text[a:b] for a, b in pairwise([0, *(at for span in spans for at in span), len(text)])]
        for text, spans in ((found.source, [found.phrase]), (found.target, found.translation))
    ]


def _whence(provenance: Provenance) -> str:
    origin, date, author = provenance[:3]
    day = f"{date[:4]}-{date[4:6]}-{date[6:8]}" if date[:8].isdecimal() else date
    return ", ".join(filter(None, (origin, day, author)))
