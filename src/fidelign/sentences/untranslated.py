"""Text left untranslated, as against names, numbers and code, which are rightly the same."""

import re
from collections.abc import Iterable

from fidelign.core.alignment import Bead
from fidelign.core.document import Document
from fidelign.core.spacing import join

_MARKS = " \"'«»‹›“”„‘’「」()[]¿¡*#•–—-"
_NOT_A_LETTER = re.compile(r"[\W_]+")
_CODE = re.compile(r"[={}\\|`^~]|\w\(|\w_\w|\w\[|\s--?[a-zA-Z]+\b|->|::|^[$>/]|;$(?<=[)'\"\d];)")
_INLINE = re.compile(
    r"`[^`]{1,200}`|</?[a-zA-Z][^<>]{0,200}>|\{\w{0,40}\}|\S{0,20}://\S+|\S{1,64}@\S+"
)
_UNSPACED = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]{1,5}"
)
_FINISHED = re.compile(r"[.!?…。！？।؟։።]\W{0,4}$")
_READ = 1000  # characters, which are enough to judge by


def find_untranslated(source: Document, target: Document, beads: Iterable[Bead]) -> frozenset[Bead]:
    """The beads whose two sides are the same prose, apart from punctuation, spaces and case."""
    found = []
    for bead in beads:
        if bead.source and bead.target:
            first, second = source.segments[bead.source[0]], target.segments[bead.target[0]]
            if first.lstrip(_MARKS)[:2].lower() != second.lstrip(_MARKS)[:2].lower():
                continue
            first = join([source.segments[n] for n in bead.source])
            second = join([target.segments[n] for n in bead.target])
            if _letters(first) == _letters(second) and is_prose(first):
                found.append(bead)
    return frozenset(found)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()


def is_prose(text: str) -> bool:
    """Whether a translator would have changed this, in any language.

    >>> [is_prose(text) for text in ("Thank you.", "Vincent van Gogh", "pip install numpy")]
    [True, False, False]
    """
    text = _INLINE.sub(" ", text[:_READ]).strip()
    tokens = [token.strip(_MARKS + ".,:;!?…") for token in _UNSPACED.sub(" ح ", text).split()]
    words = [token for token in tokens if token[:1].isalpha() and not re.search(r"[\d./]", token)]
    ordinary = sum(word == word.lower() for word in words)
    if not words or 6 * len(_CODE.findall(text)) >= ordinary > 0:
        return False
    finished = bool(_FINISHED.search(text))
    if words[0].islower():  # a command, unless it is long or is a clause
        return ordinary >= (3 if finished else 7)
    if words[0] == words[0].lower():  # a script without capitals, where a name looks like any word
        return ordinary >= (3 if finished else 5)
    if finished:
        exclaimed = len(words) > 1 and bool(re.search(r"[!?]", text[-5:]))
        return exclaimed or ordinary >= min(2, len(words) - ordinary)
    return ordinary >= max(2, min(4, len(words) - ordinary))
