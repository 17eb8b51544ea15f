"""A path through the choices as raw text: its literals, capitals and spaces, and its word links."""

from collections.abc import Sequence
from typing import NamedTuple

from fidelign.core.matches import Span
from fidelign.phrase.choices import Choices, needs_translation, target_words
from fidelign.phrase.model import PhraseModel
from fidelign.phrase.spelling import Piece, respell
from fidelign.phrase.table import LONGEST
from fidelign.phrase.tokens import KINDS

_TRAILING = frozenset(",.;:!?%»”…")  # languages differ in the space before these
_LEADING = frozenset("«“„¿¡")


class Written(NamedTuple):
    """A translation, its links, and the source words that were copied for want of a translation."""

    text: str
    links: list[tuple[Span, Span]]
    unknown: list[Span]


def pieces_of(model: PhraseModel, choices: Choices, row: int, steps: Sequence[int]) -> list[Piece]:
    """The translation of one sentence of a batch, in its final spelling."""
    table, sentence, pieces = model.table, choices.sentences[row], list[Piece]()
    for step in steps:
        first, further = divmod(int(choices.cells[step] - choices.starts[row] * LONGEST), LONGEST)
        source, entry = sentence.words[first : first + further + 1], choices.entries[step]
        if entry < 0:
            word = source[0]
            pieces.append(
                Piece(word.text, target_words(word), source, True, needs_translation(word))
            )
            continue
        own = slice(table.places[entry], table.places[entry + 1])
        for form, bits in zip(table.forms[own].tolist(), table.links[own].tolist(), strict=True):
            linked = [word for n, word in enumerate(source) if bits >> n & 1]
            piece = Piece(model.target_forms[form], [model.form_words[form]], linked)
            if linked and piece.text in KINDS:
                piece.text, piece.is_copy = linked[0].text, True
            pieces.append(piece)
    pieces = [piece for piece in pieces if piece.text]
    respell(model, sentence, pieces)
    return pieces


def write(model: PhraseModel, source: str, sentences: Sequence[list[Piece]]) -> Written:
    """The translations of a text's sentences as one."""
    pieces = [piece for own in sentences for piece in own]
    gaps = list(model.spacing.gaps(word for piece in pieces for word in piece.words))
    parts, links, length, words = list[str](), list[tuple[Span, Span]](), 0, 0
    for n, piece in enumerate(pieces):
        gap = _gap(source, pieces[n - 1], piece, gaps[words]) if n and piece.words else ""
        start, length = length + len(gap), length + len(gap) + len(piece.text)
        parts += gap, piece.text
        links += [(span, (start, length)) for span in {word.span: 0 for word in piece.sources}]
        words += len(piece.words)
    unknown = sorted(piece.sources[0].span for piece in pieces if piece.is_unknown)
    return Written("".join(parts), links, unknown)


def _gap(source: str, left: Piece, right: Piece, usual: str) -> str:
    """What is carried over side by side keeps its spacing, as in a=b or %s/%s."""
    if left.text[-1].isspace() or right.text[0].isspace():
        return ""
    before, after = left.origin, right.origin
    if before and before.is_markup and not source[before.span[1] : before.span[1] + 1].isspace():
        return ""
    if after and after.is_markup and not source[after.span[0] - 1 : after.span[0]].isspace():
        return ""
    if before and after and before.span[1] <= after.span[0] <= before.span[1] + 1:
        between = source[before.span[1] : after.span[0]]
        ends_word = not source[after.span[1] : after.span[1] + 1].strip()
        is_prose = (right.text[0] in _TRAILING and ends_word) or left.text in _LEADING
        if not between.strip() and not is_prose:
            return " " * len(between)
    would_fuse = all(end.isascii() and end.isalnum() for end in (left.text[-1], right.text[0]))
    return " " if would_fuse and not usual else usual
