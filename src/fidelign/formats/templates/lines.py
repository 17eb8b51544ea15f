"""Breaking a translation into lines, or sharing it out among lines that are there already."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from fidelign.core.spacing import UNSPACED
from fidelign.formats.templates.splice import Span
from fidelign.text.paragraphs import columns

# Not after a hyphen or a review marker, and not before what would look like a bullet or a speaker.
_GAP = re.compile(
    r"(?<![ -])(?<!\]\]) ++(?![-–—]|[*+•◦▪] |\(?(?:\d{1,2}|[a-z])\) |[?!:;»](?: |$)|$)"
    r"(?![^\[\]]{1,24}\]\])"
    rf"|(?<=[{UNSPACED}])(?<![「『（《])(?=[{UNSPACED}])(?![、。，．：；！？」』）》ー])"
)
_PAUSES = ",;:.?!…、。，"
_NEAR = 8  # characters by which a cut moves to fall after punctuation


def words_of(text: str) -> list[Span]:
    """The stretches between the places where a line may break."""
    edges = [0, *(edge for gap in _GAP.finditer(text) for edge in gap.span()), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def wrap(text: str, first: int, rest: int) -> list[Span]:
    """Lines that are as full as can be. The first has ``first`` columns, and the others ``rest``.

    >>> wrap("one two three", 7, 7)
    [(0, 7), (8, 13)]
    """
    lines, room = list[Span](), first
    for start, end in words_of(text):
        if lines and (more := columns(text[lines[-1][1] : end])) <= room:
            lines[-1], room = (lines[-1][0], end), room - more
        else:
            room = (rest if lines else first) - columns(text[start:end])
            lines.append((start, end))
    return lines


def share(text: str, weights: Sequence[int]) -> list[Span]:
    """A stretch for each weight, about in proportion. There are fewer if the words run out.

    >>> share("one two three four", [1, 1])
    [(0, 7), (8, 18)]
    """
    words, total = words_of(text), sum(weights)
    ends, count = [end for _, end in words], min(len(weights), len(words))
    shares, first = [], 0
    for done, weight in enumerate(accumulate(weights[: count - 1]), 1):
        aim, latest = len(text) * weight / total, len(words) - 1 - (count - done)
        near = min(max(bisect_left(ends, aim), first), latest)
        _, last = min(
            (abs(ends[n] - aim) - _NEAR * (text[ends[n] - 1 : ends[n]] in _PAUSES), n)
            for n in range(max(near - _NEAR, first), min(near + _NEAR, latest) + 1)
        )
        shares.append((words[first][0], ends[last]))
        first = last + 1
    return [*shares, (words[first][0], len(text))]
