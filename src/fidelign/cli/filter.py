"""The command ``filter``."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, SEVERAL, app
from fidelign.core.errors import OptionError
from fidelign.core.files import check_writable
from fidelign.core.progress import log
from fidelign.options.batch import BatchOptions
from fidelign.options.convert import CorpusFormat
from fidelign.options.filter import FilterOptions


@app.command(sort_key=35)
def filter(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    to: CorpusFormat | None = None,
    rejected: Path | None = None,
    scores: bool = False,
    exclude: Annotated[list[Path] | None, SEVERAL] = None,
    options: Annotated[FilterOptions, FLAT] = FilterOptions(),
    running: Annotated[BatchOptions, FLAT] = BatchOptions(),
) -> None:
    """Keep the pairs that are translations, each once. It learns from the corpus itself.

    Parameters
    ----------
    corpus
        A bilingual file, or two line-parallel files.
    output
        Where to write. By default, standard output.
    to
        The format. By default it follows the output's name, and is otherwise tsv.
    rejected
        Where the other pairs go, with their reasons. By default, beside the output.
    scores
        Write only a line for each pair: its score from 0 to 1, a tab, and ok or a reason.
    exclude
        The files of a test set. A pair is left out if either of its sides is in them.
    """
    from fidelign.formats.bilingual.table import choose_format, output_paths
    from fidelign.jobs.batches.checkpoint import checkpoint_for
    from fidelign.jobs.filter import rejected_path

    if scores and (to or rejected):
        raise OptionError("--scores writes no pairs, so it takes no --to or --rejected")
    files = (
        [output]
        if scores
        else [
            *output_paths(output, choose_format(output, to), options.langs),
            rejected_path(output, rejected),
        ]
    )
    check_writable([path for path in files if path], [*corpus, *(exclude or ())])
    with checkpoint_for(output, running.checkpoint) as checkpoint:
        running = replace(running, checkpoint=checkpoint)
        result = fidelign.filter(
            corpus, exclude=exclude or (), **asdict(options), **asdict(running)
        )
        if scores:
            result.save_scores(output)
        written = [] if scores else result.save(output, to=to, rejected=rejected)
    sys.stdout.flush()
    log.info(result.summary())
    if written:
        log.info(f"wrote {' and '.join(map(str, written))}")
