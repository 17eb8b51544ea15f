"""The command ``convert``."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, app
from fidelign.core.progress import log
from fidelign.options.convert import ConvertOptions


@app.command(sort_key=30)
def convert(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    options: Annotated[ConvertOptions, FLAT] = ConvertOptions(),
) -> None:
    """Write a corpus in another bilingual format.

    Parameters
    ----------
    corpus
        A TSV, CSV, JSONL, XLSX, TMX, XLIFF or PO file, or two line-parallel files.
    output
        Where to write. By default, standard output.
    """
    result = fidelign.convert(corpus, output, **asdict(options))
    sys.stdout.flush()
    log.info(str(result))
