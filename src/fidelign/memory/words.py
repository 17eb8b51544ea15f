"""A segment as the memory reads it: words, numbers and placeholders, and the key of each.

Words that can be variants of each other share a key, and so do all numbers, and all placeholders.
The index holds keys. Whoever changes what this module returns must raise the format's version.

Nothing here looks across white space, so the keys of each stretch between spaces can be cached.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar
from zlib import crc32

from fidelign.memory.markup import MARKUP
from fidelign.text.tokens import PUNCTUATION

T = TypeVar("T")
KEYS = 1 << 14  # a key is a character below this, and that of a plain token has this added
NUMBER, PLACEHOLDER = "0", "%"  # what each is folded to

# Scripts without spaces are read by the character or, with its vowels and marks, the cluster.
# Unlike a dictionary's words, these stay the same from one release of a library to the next.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30fa\u30fc-\u30ff"
_UNSPACED += "\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_ATTACHED = "\u0e30-\u0e3a\u0e45\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d3"
_CLUSTER = f"[\u0e40-\u0e44\u0ec0-\u0ec4]?[{_UNSPACED}][{_ATTACHED}\u3099\u309a\uff9e\uff9f]*"
_LETTER = rf"[^\s{PUNCTUATION}{_UNSPACED}_]"
_PLACEHOLDER = (
    r"%(?:\d+\$|\(\w+\))?[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[Ljzt])?[a-zA-Z@]"
    r"(?![a-zA-Z]{2})|%L?\d+|\$?\{\{?[\w.:!,-]*\}\}?|\$\(\w+\)"
)
# _, & and ~ mark a menu's shortcut.
WORD = re.compile(
    rf"({_PLACEHOLDER}|\d+(?:[.,:/]\d+)*|[_&~]?{_LETTER}+(?:[-‑_&~]{_LETTER}+)*|{_CLUSTER})"
)
PLAIN_TOKEN = re.compile(r"\w+|[^\w\s]")

_STRETCH = re.compile(rf"(?:{MARKUP.pattern.replace('(', '(?:', 1)}|\S)+", re.I)
_IGNORED = re.compile("[-‑_&~\xad\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u0652]")
# The regional spellings that differ within a key's letters.
_STARTS = {"grey": "gray", "tyre": "tire", "kerb": "curb", "scep": "skep", "oest": "est"}
_KEY_LETTERS = 3
_CACHED = 500_000


class _Cache(dict[str, T]):
    """A function's results. Looking one up costs half of what ``functools.cache`` takes."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, text: str) -> T:
        if len(self) > _CACHED:
            self.clear()
        found = self[text] = self._function(text)
        return found


def _fold(word: str) -> str:
    if word.isalpha() and word.isascii():
        word = word.lower()
    elif word[0] in "%{$":
        return PLACEHOLDER
    elif word[0].isdecimal():
        return NUMBER
    else:
        word = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return _STARTS[word[:4]] + word[4:] if word[:4] in _STARTS else word


fold = _Cache(_fold).__getitem__  # a word without case, accents, hyphens and shortcuts
_hashed = _Cache(lambda start: chr(crc32(start.encode(errors="replace")) % KEYS)).__getitem__


def key(folded: str) -> str:
    """A folded word's."""
    return _hashed(folded[:_KEY_LETTERS])


def _word_keys(stretch: str) -> str:
    words = WORD.findall(MARKUP.sub("", stretch) if "<" in stretch else stretch)
    return "".join(map(_word_key, words))


def _plain_keys(stretch: str) -> str:
    return "".join(map(_plain_key, PLAIN_TOKEN.findall(stretch.lower())))


def _both_keys(stretch: str) -> str:
    return _word_keys(stretch) + _plain_keys(stretch)


_word_key = _Cache(lambda word: key(_fold(word))).__getitem__
_plain_key = _Cache(lambda token: chr(ord(_word_key(token)) + KEYS)).__getitem__


def _of_text(of_stretch: Callable[[str], str]) -> Callable[[str], str]:
    cached = _Cache(of_stretch).__getitem__
    return lambda text: "".join(
        map(cached, _STRETCH.findall(text) if "<" in text else text.split())
    )


word_keys = _of_text(_word_keys)
plain_keys = _of_text(_plain_keys)
both_keys = _of_text(_both_keys)  # in one pass, and mixed


def keys_of_pairs(pairs: list[tuple[str, str]]) -> list[list[str]]:
    """The ``both_keys`` of the sources, and those of the targets."""
    return [list(map(both_keys, side)) for side in zip(*pairs, strict=True)]
