"""A file as a document of sentences."""

from pathlib import Path

from fidelign.core.document import Document
from fidelign.formats.plain import read_lines
from fidelign.text.paragraphs import find_paragraphs
from fidelign.text.splitting import split_sentences


def read_paragraphs(path: Path) -> list[str]:
    """The paragraphs of a text file."""
    return find_paragraphs(read_lines(path))


def split_document(path: Path, paragraphs: list[str], language: str) -> Document:
    """A document with a segment for each sentence of the paragraphs."""
    segments: list[str] = []
    ends = set()
    for paragraph in paragraphs:
        segments += split_sentences(paragraph, language)
        ends.add(len(segments) - 1)
    return Document(str(path), segments, frozenset(ends), language)
