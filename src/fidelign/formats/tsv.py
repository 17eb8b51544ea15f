"""Sentence pairs as rows of source, target and confidence, with tabs between."""

import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import TextIO

from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import InputError
from fidelign.formats.plain import one_line, read_text
from fidelign.text.codes import LANGUAGE_CODE

_QUOTED_CELL = r'"(?:[^"]|"")*+"'
# A whole file as spreadsheets write it: any cell with a quotation mark in it is quoted.
_SPREADSHEET = re.compile(rf'(?:(?:{_QUOTED_CELL}|[^"\t\n]*+)(?:[\t\n]|\Z))*+')
_HEADING = re.compile(
    r"(?:source|target|src|tgt|trg|original|translation)(?:[ _](?:text|sentence|segment))?"
    r"|english|german|french|spanish|italian|portuguese|dutch|russian|chinese|japanese|korean"
    rf"|deutsch|englisch|français|anglais|español|{LANGUAGE_CODE}",
    re.IGNORECASE,
)


def write_tsv(corpus: Corpus, stream: TextIO) -> None:
    """Write a row for each pair, with no header and no quoting."""
    for source, target, confidence in corpus.pairs:
        score = "" if confidence is None else f"\t{confidence:.3f}"
        stream.write(f"{one_line(source)}\t{one_line(target)}{score}\n")


def read_tsv(path: Path, languages: Languages | None = None) -> Corpus:
    """The first two columns. Empty rows, a header and titles above the table are passed over."""
    rows = [(number, cells) for number, cells in _rows(read_text(path)) if any(cells)]
    widths = Counter(len(cells) > 1 for _, cells in rows)
    if widths[True] < widths[False] - 3 or not widths[True]:
        raise InputError(
            f"{path} has no tab between source and target. "
            "Save it as tab-separated text, or give two line-parallel files"
        )
    first = next(at for at, (_, cells) in enumerate(rows) if len(cells) > 1)
    for at, (_, cells) in enumerate(rows[first : first + 5], first):
        if len(cells) > 1 and all(cells[:2]):
            if all(map(_HEADING.fullmatch, cells[:2])) and cells[0].lower() != cells[1].lower():
                first = at + 1
            break
    rows = rows[first:]
    for number, cells in rows:
        if len(cells) < 2:
            raise InputError(f"{path}, line {number}: no tab between source and target")
    if len(rows) > 1 and all(not cells[0] or cells[0].isdecimal() for _, cells in rows):
        raise InputError(f"{path}: the first column holds no text. Put source and target first")
    return Corpus([SentencePair(cells[0], cells[1]) for _, cells in rows], languages)


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """Each row's line number and cells. Quoting counts only if the whole file obeys it."""
    lines = text.split("\n")
    plain = [line.split("\t") for line in lines]
    if '"' in text and _SPREADSHEET.fullmatch(text) and _needs_quoting(text, plain):
        csv.field_size_limit(max(len(text), csv.field_size_limit()))
        reader = csv.reader(io.StringIO(text), delimiter="\t")
        return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [(number, [cell.strip() for cell in cells]) for number, cells in enumerate(plain, 1)]


def _needs_quoting(text: str, plain: list[list[str]]) -> bool:
    """Whether the marks are a spreadsheet's, and not just a line of dialogue here and there."""
    cells = [cell for row in plain for cell in row[:2] if cell]
    every_cell = all(cell.startswith('"') for cell in cells)
    broken_rows = len({len(row) for row in plain if any(row)}) > 1
    return '""' in text or every_cell or (broken_rows and any(c.count('"') == 1 for c in cells))
