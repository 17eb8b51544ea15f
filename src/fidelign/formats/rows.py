"""A table in a text file, as rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from fidelign.core.errors import InputError
from fidelign.formats.plain import BLOCK, lines_of, read_blocks

Row = tuple[int, list[str]]  # its line number, and its cells

# Text as spreadsheets write it: any cell with a quotation mark in it is quoted.
_SPREADSHEET = re.compile(r'(?:(?:"(?:[^"]|"")*+"|[^"\t\n]*+)(?:[\t\n]|\Z))*+("(?:[^"]|"")*+)?')


def read_rows(path: Path) -> Iterator[Row]:
    """Cells between tabs or, in a .csv or .tsv file without tabs, between semicolons or commas.

    The first block of the file shows which.
    """
    blocks = read_blocks(path)
    first = re.sub(r"\Asep=.$", "", next(blocks) + next(blocks, ""), flags=re.M)  # Excel's hint
    widths = _widths(_between_tabs(iter([first])))
    if 2 * widths.count(1) < len(widths):
        return _between_tabs(chain([first], blocks))
    if {".csv", ".tsv"} & set(map(str.lower, path.suffixes)):
        for separator in ";,":
            widths = _widths(_unquoted([first], separator))
            widths = widths[: -1 if _may_be_cut(first) else None]
            # Prose has commas too, so every row after any titles must have as many cells.
            titles = next((at for at, width in enumerate(widths) if width > 1), len(widths))
            if len(set(widths[titles:])) == 1 and 2 * titles <= len(widths):
                return _unquoted(chain([first], blocks), separator)
    raise InputError(f"{path} has no tab between source and target. Save it as tab-separated text")


def _between_tabs(blocks: Iterator[str]) -> Iterator[Row]:
    """The first block with a quotation mark shows whether cells are quoted."""
    before, undecided = 0, True
    for text in blocks:
        plain = [line.split("\t") for line in lines_of(text)]
        if undecided and '"' in text:
            undecided, found = False, _SPREADSHEET.fullmatch(text)
            if found and (not found[1] or _may_be_cut(text)) and _is_quoted(text, plain):
                yield from _unquoted(chain([text], blocks), "\t", before)
                return
        for number, cells in enumerate(plain, before + 1):
            yield number, [cell.strip() for cell in cells]
        before += len(plain)


def _may_be_cut(text: str) -> bool:
    """Whether this is long enough to be a whole block, which may end inside a quoted cell."""
    return 4 * len(text) >= BLOCK


def _widths(rows: Iterable[Row]) -> list[int]:
    return [len(cells) for _, cells in rows if any(cells)]


def _unquoted(blocks: Iterable[str], separator: str, before: int = 0) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(chain.from_iterable(map(io.StringIO, blocks)), delimiter=separator)
    return ((before + reader.line_num, [cell.strip() for cell in cells]) for cells in reader)


def _is_quoted(text: str, plain: list[list[str]]) -> bool:
    """Whether the marks are a spreadsheet's, and not just a line of dialogue here and there."""
    cells = [cell for row in plain for cell in row[:2] if cell]
    every_cell = all(cell.startswith('"') for cell in cells)
    broken_rows = len({len(row) for row in plain if any(row)}) > 1
    return '""' in text or every_cell or (broken_rows and any(c.count('"') == 1 for c in cells))
