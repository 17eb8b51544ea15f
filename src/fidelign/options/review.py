"""Options of ``review`` and ``serve``."""

from dataclasses import dataclass
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.options.checks import check_choice, check_languages, check_range
from fidelign.options.convert import CorpusFormat

SHORTEST_TOKEN = 12


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    """Where the page is served.

    Parameters
    ----------
    port
        By default 8765 or, if that is taken, any that is free. With 0, any that is free.
    host
        The address to listen on. Any but this machine's own needs a token.
    token
        What every request must then give. By default, the variable FIDELIGN_TOKEN.
    browser
        Open the page.
    """

    port: int | None = None
    host: str = "127.0.0.1"
    token: str | None = None
    browser: bool = True

    def __post_init__(self) -> None:
        check_range("port", self.port, 0, 65535)


@dataclass(frozen=True, kw_only=True)
class ReviewOptions:
    """What is reviewed. With an output or a sheet, no page is served.

    Parameters
    ----------
    lines
        For two files: take each line as one sentence.
    langs
        For two files: their languages, such as: de fr. By default they are detected.
    decisions
        For two files: where decisions are kept. By default, the target's name with .review added.
    to
        The output's bilingual format. By default it follows the name.
    sheet
        Write a workbook to review in.
    read_sheet
        Take in such a workbook, once it has been edited.
    """

    lines: bool = False
    langs: Languages | None = None
    decisions: Path | None = None
    to: CorpusFormat | None = None
    sheet: Path | None = None
    read_sheet: Path | None = None

    def __post_init__(self) -> None:
        check_languages(self.langs)
        check_choice("to", self.to or "tsv", CorpusFormat)
        if self.sheet and self.sheet.suffix.lower() != ".xlsx":
            raise OptionError(f"a sheet's name must end in .xlsx, unlike {self.sheet}")
