"""Joining pieces of text, with a space only where the script uses one."""

import re
from collections.abc import Iterable

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f\U00020000-\U0003ffff"  # as a character class
_UNSPACED = re.compile(f"[{UNSPACED}]")
_TIGHT = re.compile(r"[.,)\]…]|(?<=[(\[])|(?<=\w['’])")  # a seam that takes no space


def is_unspaced(character: str) -> bool:
    """Whether this is a Chinese or Japanese character or punctuation mark."""
    return character >= "\u3000" and bool(_UNSPACED.match(character))


def join(pieces: Iterable[str]) -> str:
    """Join sentences or wrapped lines. Empty pieces are skipped.

    >>> join(["It rained.", "", "We stayed."])
    'It rained. We stayed.'
    >>> join(["“下雨了。”", "我们没走。"])
    '“下雨了。”我们没走。'
    """
    parts: list[str] = []
    for piece in filter(None, pieces):
        if parts and not (
            is_unspaced(parts[-1].rstrip("”’…")[-1:]) and is_unspaced(piece.lstrip("“‘…")[:1])
        ):
            parts.append(" ")
        parts.append(piece)
    return "".join(parts)


def join_words(pieces: Iterable[str]) -> str:
    """Join stretches of one sentence.

    >>> join_words(["Ouvrez l'", "image", "(", "PNG", ")", "."])
    "Ouvrez l'image (PNG)."
    """
    text = ""
    for piece in pieces:
        text = text + piece if _TIGHT.match(text + piece, len(text)) else join([text, piece])
    return text


def spans_of(text: str, pieces: Iterable[str]) -> list[tuple[int, int]]:
    """Where each piece starts and ends in the text that they were cut from.

    >>> spans_of("No.  No.", ["No.", "No."])
    [(0, 3), (5, 8)]
    """
    spans, end = [], 0
    for piece in pieces:
        start = text.index(piece, end)
        spans.append((start, end := start + len(piece)))
    return spans
