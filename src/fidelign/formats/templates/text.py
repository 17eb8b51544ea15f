"""Plain text, with its indentation, bullets, rules, page headers and line numbers kept."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fidelign.core.drafts import Draft, Slot
from fidelign.formats.plain import decode
from fidelign.formats.readers.text import text_blocks, text_lines
from fidelign.formats.templates.lines import share, wrap
from fidelign.formats.templates.review import with_markers
from fidelign.formats.templates.splice import Span, Splice, line_end, starts_of
from fidelign.text.paragraphs import columns, wrapping_width


class TextTemplate:
    """A slot for each paragraph or list item."""

    languages: tuple[str | None, str | None] = None, None
    is_bilingual = False

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._text = data, decode(data, name)
        self._newline = line_end(self._text)
        whole = re.split(f"(?<={self._newline[-1]})", self._text)
        starts, lines = starts_of(whole), text_lines(self._text)
        self._width = wrapping_width([line.rstrip() for line in lines.values()])
        blocks = dict(text_blocks(lines))
        self.slots = [Slot(block) for block in blocks.values()]
        self._lines: list[list[Span]] = []  # the text in each line of each slot
        for at, line in lines.items():
            if own := line.strip():
                if at in blocks:
                    self._lines.append([])
                    own = own[1:].lstrip() if blocks[at].kind == "item" else own
                end = starts[at] + len(whole[at].rstrip())
                self._lines[-1].append((end - len(own), end))

    def fill(self, drafts: Sequence[Draft | None], language: str) -> bytes:
        """The text, wrapped to its own width if it was wrapped."""
        splice = Splice(self._text)
        for slot, lines, draft in reversed([*zip(self.slots, self._lines, drafts, strict=True)]):
            if draft is None or (text := with_markers(draft).text.strip()) == slot.block.text:
                continue
            gaps = [self._text[a:b] for (_, a), (b, _) in pairwise(lines)]
            lead = self._text[self._text.rfind(self._newline[-1], 0, lines[0][0]) + 1 : lines[0][0]]
            if any(gap.strip() or "\f" in gap for gap in gaps) or lead.strip()[:1].isdigit():
                # Line numbers or a page's header lie between the lines, so each keeps its place.
                shares = [text[a:b] for a, b in share(text, [b - a or 1 for a, b in lines])]
                for n in reversed(range(len(lines))):
                    splice.replace(*lines[n], shares[n] if n < len(shares) else "")
            else:
                splice.replace(lines[0][0], lines[-1][1], self._wrapped(text, lead, gaps))
        return splice.encode(self._data)

    def _wrapped(self, text: str, lead: str, gaps: list[str]) -> str:
        if not self._width:
            return text
        indent = gaps[0].rpartition(self._newline[-1])[2] if gaps else re.sub(r"[^\t]", " ", lead)
        lines = wrap(text, self._width - columns(lead), self._width - columns(indent))
        return (self._newline + indent).join(text[start:end] for start, end in lines)


open_text = TextTemplate
