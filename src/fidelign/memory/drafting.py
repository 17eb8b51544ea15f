"""A block's draft, from the translations of its pieces."""

from collections.abc import Sequence

from fidelign.core.content import Block
from fidelign.core.drafts import Doubt, Draft
from fidelign.core.markup import Tag
from fidelign.core.spacing import is_unspaced, join
from fidelign.memory.pieces import Piece

NO_MATCH = "no match"


def draft_piece(piece: Piece) -> Draft:
    """Its match or else its own text. Anything but one sure, exact match is doubted."""
    if not (match := piece.match):
        doubts = (Doubt(0, len(piece.text), NO_MATCH),) if piece.needs_translation else ()
        return Draft(piece.text, piece.tags, doubts)
    if match.score < 100:
        label = f"{match.score}%"
    else:
        label = "several matches" if piece.contested else "formatting" if match.misplaced else ""
    doubts = (Doubt(0, len(match.target), label, match.score, match.source),) if label else ()
    return Draft(match.target, match.tags, doubts)


def join_drafts(block: Block, pieces: Sequence[Piece], drafts: Sequence[Draft]) -> Draft:
    """Line breaks and bullets between the pieces stay, and formatting across them is not cut."""
    text, tags, doubts, done = "", list[Tag](), list[Doubt](), 0
    for piece, draft in zip(pieces, drafts, strict=True):
        start, end = piece.span[0], len(text)
        gap, done = block.text[done:start], piece.span[1]
        is_tight = not gap and not any(map(is_unspaced, block.text[max(start - 3, 0) : start]))
        text = (
            text + gap + draft.text
            if "\n" in gap or gap.strip() or is_tight or not text
            else join([text, draft.text])
        )
        shift, known = len(text) - len(draft.text), {tag[1:] for tag in piece.tags}
        own = [tag._replace(at=tag.at + shift) for tag in draft.tags if tag[1:] in known]
        while tags and own and tags[-1][:3] == (end, "close", own[0].number) and own[0].at == shift:
            del tags[-1], own[0]
        tags += own
        doubts += (
            each._replace(start=each.start + shift, end=each.end + shift) for each in draft.doubts
        )
    return Draft(text + block.text[done:], tuple(tags), tuple(doubts))
