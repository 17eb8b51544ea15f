"""Joining pieces of text, with a space only where the script uses one."""

from collections.abc import Iterable


def is_unspaced(character: str) -> bool:
    """Whether this is a Chinese or Japanese character or punctuation mark."""
    return (
        "\u3000" <= character <= "\u30ff"
        or "\u3400" <= character <= "\u9fff"
        or "\uff00" <= character <= "\uff9f"
        or "\U00020000" <= character <= "\U0003ffff"
    )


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
