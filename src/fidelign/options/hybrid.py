"""What ``translate`` uses besides its model."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class HybridOptions:
    """Options of ``translate``.

    Parameters
    ----------
    memory
        A translation memory. Its exact matches are used, and its close ones are repaired.
    glossary
        Terms to obey: TSV, CSV, XLSX or TBX.
    document
        Read plain text as paragraphs whose lines may be wrapped, and not line for line.
    """

    memory: Path | None = None
    glossary: Path | None = None
    document: bool = False
