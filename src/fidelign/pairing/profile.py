"""The little about each document that pairing keeps in memory."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from fidelign.core.content import Content
from fidelign.text.language import language_shares


class Profile(NamedTuple):
    """``name`` is a path or an address, and ``inner`` the part of it below the folder given.

    ``side`` is 0 or 1 if the user has said which it is. ``size`` is the text's, in bytes.
    """

    name: str
    inner: str
    side: int | None
    digest: str
    size: int
    shares: dict[str, float]
    stated: str | None
    links: Sequence[tuple[str, str, bool]]


def describe(content: Content, identify: bool) -> dict[str, Any]:
    """The fields of a ``Profile`` that come from the content."""
    text = " ".join(" ".join(block.text for block in content.blocks).split()).encode(
        errors="replace"
    )
    prose = [block.text for block in content.blocks if block.kind != "code"]
    return {
        "digest": hashlib.sha256(text).hexdigest()[:32],
        "size": len(text),
        "shares": language_shares(prose) if identify else {},
        "stated": content.language,
        "links": content.links,
    }
