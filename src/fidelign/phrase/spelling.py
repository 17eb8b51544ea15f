"""The final spelling of a translation's tokens: elisions, capitals and menus' access keys."""

from dataclasses import dataclass
from itertools import pairwise

from fidelign.lexical.corpus import fold
from fidelign.phrase import euphony
from fidelign.phrase.casing import STOPS, capitalised
from fidelign.phrase.model import PhraseModel
from fidelign.phrase.morphology import Habits
from fidelign.phrase.reading import ACCESS_KEY, Sentence, Word
from fidelign.phrase.tokens import QUOTES
from fidelign.text.codes import base

_QUOTATIONS = '""', "“”", "«»", "„“", "「」", "»«", "„”", "””", "»»"


@dataclass(slots=True)
class Piece:
    """A token of a translation, or a fixed target."""

    text: str
    words: list[str]  # as the models see it
    sources: list[Word]
    is_copy: bool = False  # so its letters are not to be changed
    is_unknown: bool = False

    @property
    def origin(self) -> Word | None:
        """The source token that it repeats, if any."""
        return next((w for w in self.sources if w.text == self.text and not w.is_fixed), None)


def respell(model: PhraseModel, sentence: Sentence, pieces: list[Piece]) -> None:
    """Change a sentence's translation in place."""
    _fit_together(model, pieces)
    _match_quotes(pieces)
    _pass_on_capitals(model, sentence, pieces)
    _capitalise(model, sentence, pieces)
    _pass_on_access_key(sentence, pieces)


def _fit_together(model: PhraseModel, pieces: list[Piece]) -> None:
    """Phrases from different places elide as the next word needs, with one kind of apostrophe."""
    language = base(model.languages[1])
    for piece, following in pairwise(pieces):
        word = "".join(following.text.split()[:1]).rstrip(",.;:!?")
        if not piece.is_copy and piece.text.islower() and word[1:] == word[1:].lower():
            form = euphony.before(piece.words[0], word.lower(), language)
            if form != piece.words[0]:
                piece.text, piece.words = form, [form]
    for piece in pieces:
        if not piece.is_copy and len(piece.text) > 1 and "'" in piece.words[0]:
            piece.text = piece.text.replace("’", "'").replace("'", model.apostrophe)


def _match_quotes(pieces: list[Piece]) -> None:
    """The two marks of a quotation may come from phrases in different styles."""
    marks = [each for each in pieces if each.text in QUOTES]
    if len(marks) % 2 or any(word.is_fixed for each in pieces for word in each.sources):
        return  # a mark's partner may be elsewhere
    for left, right in zip(marks[::2], marks[1::2], strict=True):
        if left.text + right.text not in _QUOTATIONS:
            style = min(_QUOTATIONS, key=lambda pair: (pair[0] != left.text, left.text not in pair))
            for piece, mark in zip((left, right), style, strict=True):
                piece.text, piece.words = mark, [mark]


def _pass_on_capitals(model: PhraseModel, sentence: Sentence, pieces: list[Piece]) -> None:
    """A word that both languages have keeps its source's capitals, and a shout stays one."""
    free = "".join(word.text for word in sentence.words if not (word.is_fixed or word.kind))
    shouts = free.isupper() and sum(map(str.isupper, free)) == sum(map(str.isalpha, free)) > 5
    for piece in (piece for piece in pieces if not piece.is_copy):
        if piece.text in model.doubtful and "".join(w.text for w in piece.sources).islower():
            piece.text = piece.text.lower()
        for word in piece.sources:
            is_odd = not all(
                text.islower() or text[1:].islower() for text in (word.text, piece.text)
            )
            if (
                is_odd
                and (len(word.text) > 1 or word is not sentence.words[0])
                and fold(word.text) == piece.words[0]
            ):
                piece.text = word.text
            elif len(word.text) > 3 and word.text.isascii() and word.text.isupper():
                piece.text = piece.text.upper()
        piece.text = piece.text.upper() if shouts else piece.text


def _capitalise(model: PhraseModel, sentence: Sentence, pieces: list[Piece]) -> None:
    """The first word as in the source or, where that tells nothing, as the target language does."""
    lead = next((word for word in sentence.words if _is_wording(word.text)), None)
    letter = lead.text.lstrip(ACCESS_KEY)[0] if lead and not lead.kind else ""
    source_share, target_share = model.capitals
    if letter.isupper():
        opens = target_share > source_share / 10
    else:
        opens = target_share > 0.5 and (not letter.islower() or source_share < 0.05)
        opens &= not (lead and lead.kind and source_share > 0.05)
    opens, last = opens and sentence.opens, ""
    for piece in pieces:
        if _is_wording(piece.text):
            piece.text = capitalised(piece.text) if opens and not piece.is_copy else piece.text
            opens, last = False, piece.text
        elif (tag := piece.origin) and tag.is_markup:
            following = sentence.words[sentence.words.index(tag) + 1 :][:1]
            is_telling = following and not Habits.of(model.languages[0]).capital_nouns
            opens = following[0].text[:1].isupper() if is_telling else opens
        elif piece.text in STOPS and not piece.origin and target_share > 0.5:
            # A stop that translates a comma ends a sentence. Another may end an abbreviation.
            opens = len(last) > 4 or any(not _is_wording(word.text) for word in piece.sources)


def _is_wording(text: str) -> bool:
    return any(map(str.isalnum, text)) and not text.startswith(("<", "\\"))


def _pass_on_access_key(sentence: Sentence, pieces: list[Piece]) -> None:
    """A translation marks a menu's key if its source does, and only then."""
    marked = [word for word in sentence.words if ACCESS_KEY in word.text]
    if not marked:
        for piece in (piece for piece in pieces if not piece.is_copy):
            piece.text = piece.text.replace(ACCESS_KEY, "") or piece.text
    elif not any(ACCESS_KEY in piece.text for piece in pieces):
        own = [piece for piece in pieces if marked[0] in piece.sources and not piece.is_copy]
        if longest := max(own, key=lambda piece: len(piece.text), default=None):
            longest.text = ACCESS_KEY + longest.text
