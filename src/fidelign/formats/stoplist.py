"""Stoplists: words on lines, with comments after ``#`` or Snowball's ``|``."""

import re
from pathlib import Path

from fidelign.core.errors import InputError
from fidelign.formats.plain import stream_lines

_COMMENT, _WORD = re.compile("[#|].*"), re.compile(r'[^\s,;"]+')


def read_stoplist(path: Path) -> set[str]:
    """Spaces, commas or semicolons may stand between the words of one line."""
    words = {word for line in stream_lines(path) for word in _WORD.findall(_COMMENT.sub("", line))}
    if not words:
        raise InputError(f"{path} lists no words. Put one on each line")
    return words
