"""Writing a glossary as TSV, XLSX or TBX."""

from collections.abc import Iterable
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.core.files import Outputs
from fidelign.core.terms import GlossaryEntry
from fidelign.formats.bilingual.columns import header_row
from fidelign.formats.bilingual.table import choose_format, ending
from fidelign.formats.plain import one_line
from fidelign.formats.sheets import write_sheet
from fidelign.options.checks import check_choice
from fidelign.options.glossary import GlossaryFormat

_HEADINGS = ["score", "count", "example", "its translation"]
_WIDTHS = [30, 30, 8, 8, 60, 60]


def glossary_format(output: Path | None, to: str | None) -> str:
    """The format that is asked for, or else the one that the name shows, or else TSV."""
    check_choice("to", to or "tsv", GlossaryFormat)
    named = ending(output) if output else ""
    if (to or named) == "tbx":
        return "tbx"
    if to is None and named not in ("tsv", "xlsx", "txt", "tab", "dic", "out", ""):
        raise OptionError(f"cannot write a glossary as .{named}. Use .tsv, .xlsx or .tbx, or --to")
    return choose_format(output, to)


def write_glossary(
    entries: Iterable[GlossaryEntry], languages: Languages | None, format: str, output: Path | None
) -> None:
    """Write to ``output``, or to standard output."""
    with Outputs() as outputs:
        if format == "xlsx" and output:
            header = header_row(languages)[:2] + _HEADINGS
            rows = (entry._replace(score=round(entry.score, 3)) for entry in entries)
            with outputs.binary(output) as binary:
                write_sheet(binary, "Glossary", header, _WIDTHS, rows, "Use TSV or TBX")
            return
        with outputs.text(output) as stream:
            if format == "tbx":
                from fidelign.formats.tbx import write_tbx

                write_tbx(entries, languages or ("und", "und"), stream)
            else:
                stream.writelines(map(_line, entries))


def _line(entry: GlossaryEntry) -> str:
    cells = *entry[:2], f"{entry.score:.3f}", str(entry.frequency), *entry[4:]
    return "\t".join(map(one_line, cells)) + "\n"
