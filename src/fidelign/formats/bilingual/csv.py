"""Comma-separated values, for spreadsheets."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from fidelign.core.corpus import Corpus, Languages
from fidelign.formats.bilingual.columns import header_row, read_columns
from fidelign.formats.bilingual.details import DETAILS, detail_cells
from fidelign.formats.rows import Row, read_rows

# A spreadsheet runs such a cell as a formula, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*(?:[=@]|[-+](?![\d.,]*\Z))")


def read_csv(path: Path, languages: Languages | None = None) -> Corpus:
    """Commas, semicolons or tabs may stand between the cells."""
    return read_columns(_unguarded(read_rows(path)), path, languages, "this row has no target")


def write_csv(corpus: Corpus, stream: TextIO) -> None:
    """Write a header and a row for each unit."""
    if stream is not sys.stdout:
        stream.write("\ufeff")  # without which Excel does not take it for UTF-8
    stream.write(",".join(header_row(corpus.languages)) + "\r\n")
    for unit in corpus.units:
        cells = unit.source.text.strip(), unit.target.text.strip(), *detail_cells(unit)
        stream.write(",".join([cell and _quoted(cell) for cell in cells]) + "\r\n")


def _quoted(cell: str) -> str:
    if cell[0] in "'=@-+" and _FORMULA.match(cell):
        cell = "'" + cell
    if "," in cell or '"' in cell or ";" in cell or not cell.isprintable():
        return '"' + cell.replace('"', '""').replace("\0", " ") + '"'
    return cell


def _unguarded(rows: Iterator[Row]) -> Iterator[Row]:
    """Below the header that ``write_csv`` gives, its apostrophes are taken off again."""
    for number, cells in rows:
        yield number, cells
        if tuple(cells[2:]) == DETAILS:
            break
    for number, cells in rows:
        yield number, [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
