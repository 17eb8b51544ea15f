"""Plain text files, compressed or not, in any common encoding."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import cast

import chardet

from fidelign.core.document import Document
from fidelign.core.errors import InputError

STANDARD_INPUT = Path("-")
BLOCK = 1 << 22  # bytes that are read at once


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedIOBase]:
    """A file's content, unpacked if its name ends in .gz."""
    try:
        if path == STANDARD_INPUT:
            yield cast(io.BufferedIOBase, sys.stdin.buffer)
            return
        with (
            path.open("rb") as file,
            (
                gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else nullcontext(file)
            ) as stream,
        ):
            yield stream
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder, and a file is needed here") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_blocks(path: Path, live: bool = False) -> Iterator[str]:
    """A file's text, many whole lines at a time, with newlines for line ends.

    It must hold more than white space. If it is ``live``, it need not, and what comes down a pipe
    is handed on at once.
    """
    rest, blank, has_newlines = "", True, False
    for text in _decoded(path, live):
        rest += text
        has_newlines = has_newlines or "\n" in rest.rstrip()
        end = rest.rfind("\n") + 1 if text else len(rest)
        block, rest = rest[:end], rest[end:]
        blank = blank and not block.strip()
        if blank and not text and not live:
            raise InputError(f"{_name(path)} is empty")
        if block:
            # A lone carriage return ends a line only where nothing else does.
            yield block.replace("\r\n", "\n").replace("\r", " " if has_newlines else "\n")


def lines_of(block: str) -> list[str]:
    """Every line, blank ones too, without its line end."""
    return block.removesuffix("\n").split("\n")


def stream_lines(path: Path) -> Iterator[str]:
    """A file's lines, read as they are needed."""
    return (line for block in read_blocks(path) for line in lines_of(block))


def read_lines(path: Path) -> list[str]:
    """A file's lines."""
    return list(stream_lines(path))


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


def _decoded(path: Path, live: bool) -> Iterator[str]:
    """Stretches of text, then an empty one. The first that is not ASCII shows the encoding."""
    decoder, is_ascii = codecs.getincrementaldecoder("ascii")(), True
    with open_bytes(path) as stream:
        read = stream.read1 if live and not path.is_file() else stream.read
        try:
            while data := read(BLOCK):
                data += b"" if data.endswith(b"\n") else stream.readline()
                if is_ascii:
                    found = chardet.detect(data, max_bytes=len(data), prefer_superset=True)
                    if found["encoding"] is None:
                        kind = found["mime_type"]
                        raise InputError(
                            f"{_name(path)} is not a text file ({kind}). Save it as plain text"
                        )
                    decoder = codecs.getincrementaldecoder(found["encoding"])()
                text = decoder.decode(data)
                is_ascii = is_ascii and text.isascii() and len(text) == len(data)
                yield from filter(None, [text])
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise InputError(f"{_name(path)} is damaged or mixes encodings: {error}") from None


def _name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)
