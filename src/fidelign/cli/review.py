"""The commands ``review`` and ``serve``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, app
from fidelign.options.review import ReviewOptions, ServeOptions

Serving = Annotated[ServeOptions, FLAT]
_NEGATIVE = Parameter(negative=None, negative_none=())


@app.command(sort_key=6, default_parameter=_NEGATIVE)
def review(
    source: Path,
    target: Path | None = None,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    options: Annotated[ReviewOptions, FLAT, Parameter(negative=())] = ReviewOptions(),
    serving: Serving = ServeOptions(),
) -> None:
    """Check and correct an alignment in the browser.

    Parameters
    ----------
    source
        A document, or a project.
    target
        The document's translation.
    output
        Write the corrected sentence pairs here.
    """
    fidelign.review(source, target, output=output, **asdict(options), **asdict(serving))


@app.command(sort_key=7, default_parameter=_NEGATIVE)
def serve(project: Path, /, *, serving: Serving = ServeOptions()) -> None:
    """Serve a project's memory, glossary, translator and review, as a page and a JSON API.

    Parameters
    ----------
    project
        A folder that build wrote.
    """
    fidelign.serve(project, **asdict(serving))
