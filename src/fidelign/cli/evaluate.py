"""The command ``evaluate``."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, JSON, SEVERAL, app
from fidelign.options.evaluate import EvaluateOptions


@app.command(sort_key=70)
def evaluate(
    hypothesis: Path,
    /,
    *,
    reference: Annotated[list[Path] | None, SEVERAL] = None,
    options: Annotated[EvaluateOptions, FLAT] = EvaluateOptions(),
    as_json: Annotated[bool, JSON] = False,
) -> None:
    """Score translations or alignments, compare scores with ratings, or show learning curves.

    Parameters
    ----------
    hypothesis
        Translations, word links, a bead file, or a folder of NAME.beads. With no reference: a
        table of scores, or a model folder.
    reference
        One or more reference translations, gold links, a bead file, or a folder of NAME.gold.
    as_json
        Print JSON.
    """
    scores = fidelign.evaluate(hypothesis, reference or (), **asdict(options))
    print(json.dumps(asdict(scores)) if as_json else scores)
