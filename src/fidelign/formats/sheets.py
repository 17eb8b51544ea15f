"""Writing a table as an Excel workbook."""

import tempfile
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from fidelign.core.errors import OutputError

MOST_ROWS, MOST_CHARACTERS = 1_048_576, 32_767  # Excel's, for a sheet and for a cell
_WRAPPED = 25  # characters: in a wider column, text is wrapped

Cells = Sequence[str | float]


def write_sheet(
    stream: BinaryIO,
    name: str,
    header: Sequence[str],
    widths: Sequence[int],
    rows: Iterable[Cells],
    cure: str,
) -> None:
    """No text is taken for a formula or a number. ``cure`` is for pairs that do not fit.

    A column of no width is hidden.
    """
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory() as folder:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, plain = book.add_worksheet(name), book.add_format()
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for column, width in enumerate(widths):
            sheet.set_column(
                column, column, width, wrapped if width > _WRAPPED else None, {"hidden": not width}
            )
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        try:
            for row, cells in enumerate(rows, 1):
                _write_row(sheet, row, cells, plain, cure)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()


def _write_row(sheet: Any, row: int, cells: Cells, plain: object, cure: str) -> None:
    if row >= MOST_ROWS:
        raise OutputError(f"a sheet holds at most {MOST_ROWS - 1:,} pairs. {cure}")
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            sheet.write_number(row, column, cell)
        elif (
            2 * len(cell) > MOST_CHARACTERS and len(cell.encode("utf-16-le")) > 2 * MOST_CHARACTERS
        ):
            raise OutputError(
                f"pair {row:,} has over {MOST_CHARACTERS:,} characters, which is all that a "
                f"spreadsheet's cell holds. {cure}"
            )
        elif cell.startswith("<r>") and cell.endswith("</r>"):  # else it is written as raw XML
            sheet.write_rich_string(row, column, cell[0], plain, cell[1:])
        elif cell:
            sheet.write_string(row, column, cell)
