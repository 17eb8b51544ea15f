"""The neural translator as an engine: fixed stretches, word links and a confidence."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from fidelign.core.engines import Rendering, Request
from fidelign.core.matches import Span
from fidelign.core.translation import Candidate
from fidelign.neural.vocabulary import SPACE

Translate = Callable[[list[str]], list[Candidate]]  # with attention
_RIVAL = 0.6
# chrF against a piece's mean probability, fitted on Multi30k's validation set.
_CHRF_AT_ZERO, _CHRF_SLOPE = 0.065, 0.89


def render(requests: Sequence[Request], translate: Translate) -> list[Rendering]:
    """A fixed stretch is shown to the network as a code, which it copies. There are no walls."""
    found = translate([_coded(each)[0] for each in requests])
    return list(map(_rendering, requests, found))


def _gaps(request: Request) -> list[str]:
    edges = [0, *(at for each in request.fixed for at in each.span), len(request.text)]
    return [request.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]


def _coded(request: Request) -> tuple[str, list[str]]:
    """The text with a code for each fixed stretch, and the codes."""
    stem = next(code for n in count(7) if (code := f"QZ{n}Q") not in request.text)
    codes, (text, *rest) = [f"{stem}{n}Z" for n in range(len(request.fixed))], _gaps(request)
    for code, gap in zip(codes, rest, strict=True):
        text += " " * text[-1:].isalnum() + code + " " * gap[:1].isalnum() + gap
    return text, codes


def _rendering(request: Request, found: Candidate) -> Rendering:
    text = found.text
    if not request.fixed:
        return Rendering(text, list(_links(request.text, found)), _confidence(found))
    for code, fixed in zip(_coded(request)[1], request.fixed, strict=True):
        text = text.replace(code, fixed.target)
    starts = [(each, text.find(each.target)) for each in request.fixed]
    links = [(each.span, (at, at + len(each.target))) for each, at in starts if at >= 0]
    return Rendering(text, links, _confidence(found))


def _confidence(found: Candidate) -> float:
    pieces = sum(len(part.target_pieces) for part in found.attention or ())
    likelihood = math.exp((found.log_p or 0) / max(pieces, 1))
    return min(_CHRF_AT_ZERO + _CHRF_SLOPE * likelihood, 1)


def _links(source: str, found: Candidate) -> Iterator[tuple[Span, Span]]:
    """Each piece of the translation with the piece that it attended to most, if no other
    attended to that one much more."""
    parts = found.attention or []
    sources = _spans(source, [piece for part in parts for piece in part.source_pieces[:-1]])
    targets = _spans(found.text, [piece for part in parts for piece in part.target_pieces[:-1]])
    for part in parts:
        own = [next(sources) for _ in part.source_pieces[:-1]]
        columns = [max(column) for column in zip(*part.weights, strict=True)]
        for weights in part.weights[:-1]:
            target, best = next(targets), max(range(len(own)), key=weights.__getitem__)
            if target and (span := own[best]) and weights[best] >= _RIVAL * columns[best]:
                yield span, target


def _spans(text: str, pieces: list[str]) -> Iterator[Span | None]:
    """None for a piece that is not spelt as in the text."""
    end = 0
    for piece in (each.replace(SPACE, "") for each in pieces):
        start = text.find(piece, end, end + len(piece) + 4) if piece else -1
        yield (start, end := start + len(piece)) if start >= 0 else None
