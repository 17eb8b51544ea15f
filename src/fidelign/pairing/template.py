"""The text that a site's pages share. It aligns whichever two of them are tried."""

from collections import Counter
from collections.abc import Sequence

from fidelign.core.content import Block

_LEAST_PAGES, _LEAST_SHARE = 3, 0.25  # that repeat a block of the template
_MISLEADING = 0.1  # of a page's text


def without_template(pages: Sequence[list[Block]]) -> list[list[Block]]:
    """Each page's own blocks. It stays whole if those are nearly all of it, or if it has none."""
    counts = Counter(text for page in pages for text in {block.text for block in page})
    least = max(_LEAST_PAGES, _LEAST_SHARE * len(pages))
    owns = [[block for block in page if counts[block.text] < least] for page in pages]
    return [
        own if 0 < _length(own) < (1 - _MISLEADING) * _length(page) else page
        for own, page in zip(owns, pages, strict=True)
    ]


def _length(blocks: Sequence[Block]) -> int:
    return sum(len(block.text) for block in blocks)
