"""The command ``build``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, app
from fidelign.core.progress import log
from fidelign.options.build import BuildOptions


@app.command(sort_key=5)
def build(
    source: Path,
    target: Path | None = None,
    /,
    *,
    output: Annotated[Path, OUTPUT],
    options: Annotated[BuildOptions, FLAT] = BuildOptions(),
) -> None:
    """Make a memory, a glossary, a translator and a report from translated documents.

    Parameters
    ----------
    source
        A document, a folder or a WARC file.
    target
        Its translation. It is left out if the source holds both languages.
    output
        The project's folder. If it is a project already, only what has changed is done again.
    """
    log.info(fidelign.build(source, target, output=output, **asdict(options)).summary())
