"""Paragraphs from the lines of a text file, which is hard-wrapped or has a paragraph a line."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from fidelign.core.spacing import is_unspaced, join

_WIDEST = 160  # nobody wraps wider than this many columns
_FULL = 0.8  # of the width: with the next word added, a wrapped line is at least this long
_FINISHED = re.compile(r"[.!?…:;。！？：；।؟։።][\W_]{0,4}$")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•–—]|\(?(?:\d{1,2}|[a-z])\))\s")
_BROKEN_WORD = re.compile(r"[^\W\d]-$")


def find_paragraphs(lines: Sequence[str]) -> list[tuple[int, str]]:
    """The paragraphs, each on one line, after the index of its first line."""
    lines = [line.rstrip() for line in lines]
    width = wrapping_width(lines)
    paragraphs: list[list[str]] = []
    firsts = []
    for at, (previous, line) in enumerate(pairwise(["", *lines])):
        if width and previous and line and _runs_on(previous, line, width):
            if _BROKEN_WORD.search(previous[-2:]):
                paragraphs[-1][-1] += line.strip()
            else:
                paragraphs[-1].append(line.strip())
        elif line:
            paragraphs.append([line.strip()])
            firsts.append(at)
    return list(zip(firsts, map(join, paragraphs), strict=True))


def wrapping_width(lines: Sequence[str]) -> int:
    """The columns that a text is wrapped to, or 0. Its lines have no white space at their ends.

    A text counts as wrapped when most of its full lines stop in mid-sentence.
    """
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    widths = sorted(columns(line[: 2 * _WIDEST]) for line, _ in breaks)
    width = widths[len(widths) * 9 // 10] if widths else 0
    return width if 20 <= width <= _WIDEST and _is_wrapped(breaks, width) else 0


def _is_wrapped(breaks: Sequence[tuple[str, str]], width: int) -> bool:
    full = [pair for pair in breaks if _is_full(*pair, width)]
    cut = [following for line, following in full if not _FINISHED.search(line[-8:])]
    if 2 * len(cut) < len(full) or not cut:
        return False
    # A list of titles or messages has no full stops either, but each line starts afresh.
    starts = [line.lstrip()[0] for line in cut]
    if any(start.isupper() or start.islower() for start in starts):
        fresh = sum(start.isupper() for start in starts) > 0.85 * len(starts)
        return not fresh and 5 * len(full) >= 2 * len(breaks)
    return 2 * len(full) > len(breaks)


def _runs_on(line: str, following: str, width: int) -> bool:
    if _LIST_ITEM.match(following) and (_FINISHED.search(line[-8:]) or _LIST_ITEM.match(line)):
        return False
    return _is_full(line, following, width) or following.lstrip()[0].islower()


def _is_full(line: str, following: str, width: int) -> bool:
    word = following.split(maxsplit=1)[0]
    word = word[0] if is_unspaced(word[0]) else word
    return columns(line[: 2 * _WIDEST]) + 1 + len(word) > _FULL * width


def columns(line: str) -> int:
    """How wide a line is in a terminal."""
    if line.isascii():
        return len(line)
    return len(line) + sum(unicodedata.east_asian_width(character) in "WF" for character in line)
