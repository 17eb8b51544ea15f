"""The command ``stats``."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, JSON, OUTPUT, app
from fidelign.options.stats import StatsOptions


@app.command(sort_key=52)
def stats(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    as_json: Annotated[bool, JSON] = False,
    options: Annotated[StatsOptions, FLAT] = StatsOptions(),
) -> None:
    """Measure a corpus: its size, its quality, and how well it represents a text.

    Parameters
    ----------
    corpus
        A bilingual file, two line-parallel files, or a text in one language.
    output
        Also write a report with plots to this .html file, or the figures to this .json file.
    as_json
        Print JSON.
    """
    found = fidelign.stats(corpus, output=output, **asdict(options))
    print(json.dumps(asdict(found), ensure_ascii=False) if as_json else found)
