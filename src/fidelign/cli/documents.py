"""The commands on documents."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, app
from fidelign.core.progress import log
from fidelign.options.align import AlignOptions, SaveOptions


@app.command(sort_key=10)
def align(
    source: Path,
    target: Path,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    saving: Annotated[SaveOptions, FLAT] = SaveOptions(),
    options: Annotated[AlignOptions, FLAT] = AlignOptions(),
) -> None:
    """Align two text files, or two folders of them, sentence by sentence.

    Parameters
    ----------
    source
        A text file, or a folder of them.
    target
        Its translation. Files in folders are paired by name.
    output
        Where to write. By default, standard output.
    """
    from fidelign.jobs.aligned import check_output

    check_output(source, target, output, saving)
    result = fidelign.align(source, target, **asdict(options))
    written = result.save(output, **asdict(saving))
    sys.stdout.flush()
    log.info(result.summary(saving.min_confidence, saving.keep_untranslated))
    if written:
        log.info(f"wrote {' and '.join(map(str, written if len(written) <= 2 else [output]))}")
