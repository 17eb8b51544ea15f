"""A table in a text file, as rows of cells."""

import csv
import io
import re
from pathlib import Path

from fidelign.core.errors import InputError
from fidelign.formats.plain import read_text

Row = tuple[int, list[str]]  # its line number, and its cells

# A whole file as spreadsheets write it: any cell with a quotation mark in it is quoted.
_SPREADSHEET = re.compile(r'(?:(?:"(?:[^"]|"")*+"|[^"\t\n]*+)(?:[\t\n]|\Z))*+')


def read_rows(path: Path) -> list[Row]:
    """Cells between tabs or, in a .csv or .tsv file without tabs, between semicolons or commas."""
    text = read_text(path)
    plain = [line.split("\t") for line in text.split("\n")]
    if '"' in text and _SPREADSHEET.fullmatch(text) and _is_quoted(text, plain):
        rows = _unquoted(text, "\t")
    else:
        rows = [(number, [cell.strip() for cell in cells]) for number, cells in enumerate(plain, 1)]
    widths = _widths(rows)
    if 2 * widths.count(1) < len(widths):
        return rows
    if {".csv", ".tsv"} & set(map(str.lower, path.suffixes)):
        for separator in ";,":
            rows = _unquoted(text, separator)
            widths = _widths(rows)
            # Prose has commas too, so every row after any titles must have as many cells.
            titles = next((at for at, width in enumerate(widths) if width > 1), len(widths))
            if len(set(widths[titles:])) == 1 and 2 * titles <= len(widths):
                return rows
    raise InputError(f"{path} has no tab between source and target. Save it as tab-separated text")


def _widths(rows: list[Row]) -> list[int]:
    return [len(cells) for _, cells in rows if any(cells)]


def _unquoted(text: str, separator: str) -> list[Row]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text), delimiter=separator)
    return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]


def _is_quoted(text: str, plain: list[list[str]]) -> bool:
    """Whether the marks are a spreadsheet's, and not just a line of dialogue here and there."""
    cells = [cell for row in plain for cell in row[:2] if cell]
    every_cell = all(cell.startswith('"') for cell in cells)
    broken_rows = len({len(row) for row in plain if any(row)}) > 1
    return '""' in text or every_cell or (broken_rows and any(c.count('"') == 1 for c in cells))
