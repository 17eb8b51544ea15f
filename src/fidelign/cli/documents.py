"""The commands on documents."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, app
from fidelign.core.files import check_writable
from fidelign.core.progress import log
from fidelign.options.align import AlignOptions, SaveOptions
from fidelign.options.batch import BatchOptions
from fidelign.options.pair import PairOptions


@app.command(sort_key=10)
def align(
    source: Path,
    target: Path | None = None,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    saving: Annotated[SaveOptions, FLAT] = SaveOptions(),
    options: Annotated[AlignOptions, FLAT] = AlignOptions(),
    pairing: Annotated[PairOptions, FLAT] = PairOptions(),
    running: Annotated[BatchOptions, FLAT] = BatchOptions(),
) -> None:
    """Align documents sentence by sentence: two files, or those in folders or a crawl.

    Parameters
    ----------
    source
        Text, Markdown, HTML, DOCX, ODT, EPUB, PDF or subtitles; or a folder or a WARC file.
    target
        Its translation. It is left out if the source holds both languages.
    output
        Where to write. By default, standard output.
    """
    from fidelign.jobs.aligned import check_output
    from fidelign.jobs.batches.checkpoint import checkpoint_for

    check_output([*filter(None, (source, target))], output, saving)
    with checkpoint_for(output, running.checkpoint) as checkpoint:
        running = replace(running, checkpoint=checkpoint)
        result = fidelign.align(
            source, target, **asdict(options), **asdict(pairing), **asdict(running)
        )
        written = result.save(output, **asdict(saving))
        sys.stdout.flush()
        log.info(result.summary(saving.min_confidence, saving.keep_untranslated))
    if written:
        log.info(f"wrote {' and '.join(map(str, written if len(written) <= 2 else [output]))}")


@app.command(sort_key=15)
def pair(
    source: Path,
    target: Path | None = None,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    leftovers: Path | None = None,
    options: Annotated[PairOptions, FLAT] = PairOptions(),
    running: Annotated[BatchOptions, FLAT] = BatchOptions(),
) -> None:
    """Find which documents translate which. Prints source, target, confidence and reason.

    Parameters
    ----------
    source
        A folder or a WARC file.
    target
        Another with the translations, unless the first holds both languages.
    output
        Where to write. By default, standard output.
    leftovers
        Also write here each document that is in no pair, with its status and the reason.
    """
    from fidelign.jobs.batches.checkpoint import checkpoint_for
    from fidelign.jobs.pair import check_outputs

    check_outputs(output, leftovers)
    check_writable(filter(None, (output, leftovers)), filter(None, (source, target)))
    with checkpoint_for(output, running.checkpoint) as checkpoint:
        running = replace(running, checkpoint=checkpoint)
        result = fidelign.pair(source, target, **asdict(options), **asdict(running))
        result.save(output, leftovers=leftovers)
    sys.stdout.flush()
    log.info(result.summary())
