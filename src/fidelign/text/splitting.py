"""Sentences from a paragraph.

sentencex knows each language's abbreviations. It never splits inside quotation marks, though, and
one stray mark turns the rest of a paragraph inside out. So it is shown the text without them, and
its cuts are then moved past closing marks and checked.
"""

import re

import sentencex

SENTENCE_MARKS = frozenset(".!?…。！？؟।")  # a text without one is a single sentence
_QUOTES = '"«»‹›“”„‚‘「」『』'
# Unusual spaces become plain ones too: sentencex panics on a no-break space in German.
_HIDDEN = re.compile(rf"[{_QUOTES}]|[^\S ]|(?<!\w)['’]|['’](?!\w)")
# A bracket is hidden too, unless it closes again soon.
_BRACKETS = re.compile(r"\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|([()\[\]])")
_CLOSING = re.compile(rf"(?:[{_QUOTES}'’)\]]|\s[»›](?!\w))*")
_CLOSING_UNSPACED = re.compile(r"[”’」』）)]*")
# It takes a small letter or a digit to show that a sentence goes on, even after these marks.
_MISSED = re.compile(r"(?<=[。！？])(?= ?[a-z0-9])(?![^(（)）]{0,200}[)）])")
_CLAUSE_END = re.compile(r"[,;:]\s|[，；：、]")
_JOINED = re.compile(r"[\w{*/$%]")  # directly after a full stop, as in a.tar.{gz,xz}
_SPACE = re.compile(r"\s")
_ONLY_A_LABEL = re.compile(r"\W*(?:\d{1,3}(?:\.\d+)*|[IVX]+|[^\W\d])\.")  # "2.", "IV.", "M."
_CAPTION = re.compile(r"[^\W\d]+\s(?:\d{1,3}|[A-Z])(?:\.\d+)*\.")  # "Figure 2.1."
_TITLE = re.compile(r"\bM{1,2}\.$")  # Monsieur, Messieurs
_GERMAN_ORDINAL = re.compile(
    r"\b(?:[aiv]o?m|zu[mr]|beim|ins|d(?:e[mnrs]|as|ie)|(?:sein|ihr|mein|unser)e?[mnrs]?|bis|und)"
    r" \d{1,3}\.$",
    re.IGNORECASE,
)


def split_sentences(paragraph: str, language: str) -> list[str]:
    """The paragraph's sentences. Nothing is lost but the spaces between them.

    >>> split_sentences('Im 19. Jahrhundert rief er: „Halt! Komm her.“ Sie kam.', "de")
    ['Im 19. Jahrhundert rief er: „Halt!', 'Komm her.“', 'Sie kam.']
    """
    language = language.split("-")[0].lower()
    shown = _BRACKETS.sub(lambda found: " " if found[1] else found[0], _HIDDEN.sub(" ", paragraph))
    sentences, start, reached = [], 0, 0
    pieces = (part for each in sentencex.segment(language, shown) for part in _MISSED.split(each))
    for piece in map(str.strip, pieces):
        found = shown.find(piece, reached)
        if not piece or found < 0:
            continue
        reached = found + len(piece)
        closing = (_CLOSING_UNSPACED if piece[-1] in "。！？" else _CLOSING).match(
            paragraph, reached
        )
        end = closing.end() if closing else reached
        if end > start and _is_boundary(paragraph, start, reached, end, language):
            sentences.append(paragraph[start:end].strip())
            start = end
    return [sentence for sentence in (*sentences, paragraph[start:].strip()) if sentence]


def halve(sentence: str) -> list[str]:
    """Cut in two near the middle: after a clause if one ends there, or else between words.

    >>> halve("When the ice is thick enough, they mark a path to the village.")
    ['When the ice is thick enough,', 'they mark a path to the village.']
    """
    size = len(sentence)
    for pattern, margin in ((_CLAUSE_END, size // 4), (_SPACE, 1)):
        if cuts := [found.end() for found in pattern.finditer(sentence, margin, size - margin)]:
            break
    cut = min(cuts, key=lambda at: abs(2 * at - size), default=size // 2)
    return [sentence[:cut].strip(), sentence[cut:].strip()]


def _is_boundary(text: str, start: int, stop: int, end: int, language: str) -> bool:
    """Whether the sentence from ``start`` ends at ``end``. Its closing marks begin at ``stop``."""
    following = text[end : end + 8].lstrip()[:1]
    tail = text[max(start, end - 20) : end]
    if end > stop and (following.islower() or following in ("と", "っ")):  # "Stop!" he said.
        return False
    if following in tuple(",;，、") or (tail[-1] in ".?" and _JOINED.match(text, end)):
        return language in ("zh", "ja") and not following.isascii() and following.isalpha()
    if end - start < 20 and _ONLY_A_LABEL.fullmatch(tail):
        return False
    if start == 0 and _CAPTION.fullmatch(tail) and end < 20:
        return False
    if language == "fr":
        return not _TITLE.search(tail)
    return not (language == "de" and _GERMAN_ORDINAL.search(tail))
