"""Plain text files, compressed or not, in any common encoding."""

import gzip
import sys
import zlib
from pathlib import Path

import chardet

from fidelign.core.document import Document
from fidelign.core.errors import InputError

STANDARD_INPUT = Path("-")


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in .gz."""
    try:
        data = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder, and a file is needed here") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """A file's text, with newlines for line ends. It must hold more than white space."""
    data = read_bytes(path)
    name = "standard input" if path == STANDARD_INPUT else path
    found = chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True)
    if found["encoding"] is None:
        raise InputError(f"{name} is not a text file ({found['mime_type']}). Save it as plain text")
    try:
        text = data.decode(found["encoding"])
    except UnicodeError as error:
        raise InputError(f"{name} is damaged or mixes encodings: {error}") from None
    if not text or text.isspace():
        raise InputError(f"{name} is empty")
    # A lone carriage return ends a line only where nothing else does.
    return text.replace("\r\n", "\n").replace("\r", " " if "\n" in text.rstrip() else "\n")


def read_lines(path: Path) -> list[str]:
    """Every line, blank ones too, without its line end."""
    return read_text(path).removesuffix("\n").split("\n")


def read_line_document(path: Path) -> Document:
    """A document with a segment for each line. A blank line also ends a paragraph.

    A line with only ``<p>``, which is how hunalign's input marks paragraphs, counts as blank.
    """
    segments = ["" if text == "<p>" else text for text in map(str.strip, read_lines(path))]
    ends = (n for n in range(len(segments) - 1) if segments[n] and not segments[n + 1])
    return Document(str(path), segments, frozenset(ends))


_BREAKS = dict.fromkeys(map(ord, "\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def one_line(text: str) -> str:
    """The text with a space for each tab, and for anything that some reader takes as a line end."""
    return text if text.isprintable() else text.translate(_BREAKS)
