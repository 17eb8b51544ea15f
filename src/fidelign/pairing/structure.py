"""Comparing two documents as ``diff`` would, but by their structure, which translation keeps."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from fidelign.core.content import Block

_LETTERS = {"heading": "h", "item": "i", "cell": "t", "code": "c", "footnote": "f"}
_LEAST_BLOCKS = 3


def skeleton(blocks: Sequence[Block]) -> str:
    """A letter for each block. Empty for plain text and subtitles, which have no markup."""
    letters = "".join(_LETTERS.get(block.kind, "p") for block in blocks)
    return letters if len(letters) >= _LEAST_BLOCKS and letters.strip("pi") else ""


def likeness(source: str, target: str) -> float | None:
    """The share of two skeletons that ``diff`` would leave unmarked.

    >>> likeness("hppiih", "hpiihc"), likeness("hpp", "")
    (0.833, None)
    """
    return round(Indel.normalized_similarity(source, target), 3) if source and target else None
