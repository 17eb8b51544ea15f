"""Hashes that tell duplicates."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from fidelign.lexical.ragged import Places
from fidelign.text.tokens import PUNCTUATION

_NOT_A_LETTER = re.compile(rf"[\s\d_{PUNCTUATION}]+")
_ASCII_OTHERS = bytes(code for code in range(128) if not chr(code).isalpha())


def exact_keys(texts: Iterable[str]) -> Places:
    """The same for the same text."""
    return _hashes(text.encode(errors="replace") for text in texts)


def near_keys(texts: Iterable[str]) -> Places:
    """The same for texts that differ only in case, spaces, punctuation and digits."""
    return _hashes(map(letters, texts))


def combined(source: Places, target: Places) -> Places:
    """A key for each pair."""
    return source * 0x5851F42D4C957F2D + target


def letters(text: str) -> bytes:
    """In lower case. A text without any stands for itself."""
    if text.isascii():
        kept = text.encode().lower().translate(None, _ASCII_OTHERS)
    else:
        folded = unicodedata.normalize("NFKC", text).casefold()
        kept = _NOT_A_LETTER.sub("", folded).encode(errors="replace")
    return kept or text.encode(errors="replace")


def _hashes(items: Iterable[bytes]) -> Places:
    digests = b"".join(hashlib.blake2b(item, digest_size=8).digest() for item in items)
    return np.frombuffer(digests, np.int64)
