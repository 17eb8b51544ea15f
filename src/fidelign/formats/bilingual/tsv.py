"""Sentence pairs as rows of source, target and confidence, with tabs between."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import InputError
from fidelign.formats.plain import one_line
from fidelign.formats.rows import read_rows
from fidelign.text.codes import LANGUAGE_CODE

_SOURCE = re.compile(r"(?:source|src|original)(?:[ _](?:text|sentence|segment))?")
_TARGET = re.compile(r"(?:target|tgt|trg|translation)(?:[ _](?:text|sentence|segment))?")
_LANGUAGE = re.compile(
    r"english|german|french|spanish|italian|portuguese|dutch|russian|chinese|japanese|korean"
    rf"|deutsch|englisch|français|anglais|español|{LANGUAGE_CODE}"
)
_TOP = 20  # rows that may be empty, titles or a header
_HEAD = 10_000  # rows that show which columns hold text


def write_tsv(corpus: Corpus, stream: TextIO) -> None:
    """Write a row for each pair, with no header and no quoting."""
    for source, target, confidence in corpus.pairs:
        score = "" if confidence is None else f"\t{confidence:.3f}"
        stream.write(f"{one_line(source)}\t{one_line(target)}{score}\n")


def read_tsv(path: Path, languages: Languages | None = None, whole: bool = True) -> Corpus:
    """The columns that a header names, or else the first two that hold text.

    Empty rows, the header and titles above the table are passed over. So is a row that lacks a
    column, unless the table must be ``whole``.
    """
    rows = read_rows(path)
    head = list(islice(rows, _HEAD))
    first, columns = _start([cells for _, cells in head[:_TOP]], languages)
    head = [(number, cells) for number, cells in head[first:] if any(cells)]
    if not head:
        raise InputError(f"{path} has no pairs below its header")
    source, target = columns or _text_columns([cells for _, cells in head])

    def pairs() -> Iterator[SentencePair]:
        for number, cells in chain(head, (row for row in rows if any(row[1]))):
            if len(cells) > max(source, target):
                yield SentencePair(cells[source], cells[target])
            elif whole:
                raise InputError(f"{path}, line {number}: no tab between source and target")

    return Corpus.of_pairs(pairs(), languages)


def _start(rows: Sequence[list[str]], languages: Languages | None) -> tuple[int, list[int] | None]:
    """The first row of pairs, and the two columns if a header names them."""
    first = 0
    for at, cells in enumerate(rows):
        if sum(map(bool, cells)) > 1:
            columns = _named_columns([cell.lower() for cell in cells], languages)
            return (at + 1, columns) if columns else (first, None)
        if len(cells) == 1 or not any(cells):  # a title has no tab, or an empty row below it
            first = at + 1
    return 0, None


def _named_columns(cells: list[str], languages: Languages | None) -> list[int] | None:
    def matching(pattern: re.Pattern[str]) -> list[int]:
        return [column for column, cell in enumerate(cells) if pattern.fullmatch(cell)]

    if languages and all(tag.lower() in cells for tag in languages):
        return [cells.index(tag.lower()) for tag in languages]
    if matching(_SOURCE) and matching(_TARGET):
        return [matching(_SOURCE)[0], matching(_TARGET)[0]]
    named = matching(_LANGUAGE)[:2]
    return named if len({cells[column] for column in named}) == 2 else None


def _text_columns(rows: Sequence[list[str]]) -> list[int]:
    """Empty columns, row numbers and scores are not text."""
    columns = [
        column
        for column in range(len(rows[0]))
        if any(cell.strip("0123456789.,") for cells in rows for cell in cells[column : column + 1])
    ]
    return columns[:2] if len(columns) > 1 else [0, 1]
