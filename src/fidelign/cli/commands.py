"""The commands. Their options and help come from ``fidelign.options``."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter

import fidelign
from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.core.files import Outputs, check_writable
from fidelign.core.progress import log
from fidelign.formats.results import score_line, translation_lines
from fidelign.options import (
    AlignOptions,
    DetailOptions,
    EvaluateOptions,
    RuntimeOptions,
    SaveOptions,
    TrainOptions,
    TranslateOptions,
)

app = App(
    name="fidelign",
    help="Translated documents in, an aligned corpus and a translator out.",
    version=fidelign.__version__,
    default_parameter=Parameter(negative=()),
)

_FLAT = Parameter(name="*")
_OUTPUT = Parameter(name=("--output", "-o"))
_SEVERAL = Parameter(consume_multiple=True)
_JSON = Parameter(name="--json", negative=())


def dispatch(arguments: Sequence[str]) -> None:
    """Parse the arguments and run their command."""
    try:
        command, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        raise OptionError(str(error)) from None
    command(*bound.args, **bound.kwargs)


@app.command(sort_key=1)
def align(
    source: Path,
    target: Path,
    /,
    *,
    output: Annotated[Path | None, _OUTPUT] = None,
    saving: Annotated[SaveOptions, _FLAT] = SaveOptions(),
    options: Annotated[AlignOptions, _FLAT] = AlignOptions(),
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


@app.command(sort_key=2)
def train(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path, _OUTPUT],
    dev: Annotated[list[Path] | None, _SEVERAL] = None,
    options: Annotated[TrainOptions, _FLAT] = TrainOptions(),
    runtime: Annotated[RuntimeOptions, _FLAT] = RuntimeOptions(),
) -> None:
    """Train a translator with a reconstructor.

    Parameters
    ----------
    corpus
        A TSV or TMX file, or two line-parallel files.
    output
        The model folder to write.
    dev
        Pairs to validate on, given like the corpus. By default, a little of it is held out.
    """
    fidelign.train(corpus, output, dev=dev, **asdict(options), **asdict(runtime))
    log.info(f"wrote {output}")


@app.command(sort_key=3, default_parameter=Parameter(negative=None, negative_none=()))
def translate(
    model: Path,
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)] = Path("-"),
    /,
    *,
    output: Annotated[Path | None, _OUTPUT] = None,
    options: Annotated[TranslateOptions, _FLAT] = TranslateOptions(),
    details: Annotated[DetailOptions, _FLAT, Parameter(negative=())] = DetailOptions(),
    as_json: Annotated[bool, _JSON] = False,
    runtime: Annotated[RuntimeOptions, _FLAT] = RuntimeOptions(),
) -> None:
    """Translate plain text, line for line.

    Parameters
    ----------
    model
        A folder that train wrote.
    file
        The text. By default, standard input.
    output
        Where to write. By default, standard output.
    as_json
        Write a line of JSON for each line.
    """
    check_writable([output] if output else [], [file])
    results = fidelign.translate(
        model, file, **asdict(options), **asdict(details), **asdict(runtime)
    )
    _write(translation_lines(results, bool(details.n_best), as_json or details.attention), output)


@app.command(sort_key=4)
def score(
    model: Path,
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path | None, _OUTPUT] = None,
    explain: bool = False,
    as_json: Annotated[bool, _JSON] = False,
    langs: Languages | None = None,
    runtime: Annotated[RuntimeOptions, _FLAT] = RuntimeOptions(),
) -> None:
    """Print adequacy (higher is better), log P and log R for each pair.

    Parameters
    ----------
    model
        A folder that train wrote.
    corpus
        A TSV or TMX file, or two line-parallel files.
    output
        Where to write. By default, standard output.
    explain
        Also mark the source words that look dropped, and the target words that look repeated or
        invented.
    as_json
        Write a line of JSON for each pair.
    langs
        The two language codes, such as: de en. They choose the direction in a TMX file.
    """
    check_writable([output] if output else [], corpus)
    scores = fidelign.score(model, corpus, explain=explain, langs=langs, **asdict(runtime))
    _write((score_line(each, as_json) for each in scores), output)


@app.command(sort_key=5)
def evaluate(
    hypothesis: Path,
    /,
    *,
    reference: Annotated[list[Path] | None, _SEVERAL] = None,
    options: Annotated[EvaluateOptions, _FLAT] = EvaluateOptions(),
    as_json: Annotated[bool, _JSON] = False,
) -> None:
    """Score translations or beads, compare scores with ratings, or show learning curves.

    Parameters
    ----------
    hypothesis
        Translations, a bead file, or a folder of NAME.beads. With no reference: a table of
        scores, or a model folder.
    reference
        One or more reference translations, a bead file, or a folder of NAME.gold.
    as_json
        Print JSON.
    """
    scores = fidelign.evaluate(hypothesis, reference or (), **asdict(options))
    print(json.dumps(asdict(scores)) if as_json else scores)


def _write(lines: Iterable[str], output: Path | None) -> None:
    with Outputs() as outputs, outputs.text(output) as stream:
        for line in lines:
            print(line, file=stream, flush=output is None)
