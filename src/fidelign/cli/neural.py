"""The translator's commands."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import fidelign
from fidelign.cli.app import FLAT, JSON, OUTPUT, SEVERAL, app, write_lines
from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.core.files import check_writable
from fidelign.core.progress import log
from fidelign.core.translation import Translation
from fidelign.formats.results import score_line, translation_lines
from fidelign.options.hybrid import HybridOptions
from fidelign.options.neural import DetailOptions, TrainOptions, TranslateOptions
from fidelign.options.runtime import RuntimeOptions


@app.command(sort_key=60)
def train(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path, OUTPUT],
    dev: Annotated[list[Path] | None, SEVERAL] = None,
    options: Annotated[TrainOptions, FLAT] = TrainOptions(),
    runtime: Annotated[RuntimeOptions, FLAT] = RuntimeOptions(),
) -> None:
    """Train a translator with a reconstructor.

    Parameters
    ----------
    corpus
        A bilingual file that convert reads, or two line-parallel files.
    output
        The model folder to write.
    dev
        Pairs to validate on, given like the corpus. By default, a little of it is held out.
    """
    fidelign.train(corpus, output, dev=dev, **asdict(options), **asdict(runtime))
    log.info(f"wrote {output}")


@app.command(sort_key=61, default_parameter=Parameter(negative=None, negative_none=()))
def translate(
    model: Path,
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)] = Path("-"),
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    hybrid: Annotated[HybridOptions, FLAT, Parameter(negative=())] = HybridOptions(),
    options: Annotated[TranslateOptions, FLAT] = TranslateOptions(),
    details: Annotated[DetailOptions, FLAT, Parameter(negative=())] = DetailOptions(),
    as_json: Annotated[bool, JSON] = False,
    runtime: Annotated[RuntimeOptions, FLAT] = RuntimeOptions(),
) -> None:
    """Translate plain text line for line, or a document in its own format.

    Parameters
    ----------
    model
        A folder that train or build wrote.
    file
        The text, or DOCX, ODT, HTML, Markdown, subtitles, PO or XLIFF. By default, standard input.
    output
        Where to write. By default, standard output.
    as_json
        Write a line of JSON for each line.
    """
    from fidelign.jobs.translate import is_document

    check_writable(filter(None, [output]), filter(None, [file, hybrid.memory, hybrid.glossary]))
    is_whole = hybrid.document or is_document(file, output)
    if is_whole and as_json and not output:
        raise OptionError("--json lists a document's segments, so the document itself needs -o")
    given = asdict(hybrid) | asdict(options) | asdict(details) | asdict(runtime)
    origins = Counter[str]()

    def counted() -> Iterator[Translation]:
        for each in results:
            origins.update(segment.origin for segment in each.segments)
            yield each

    results = fidelign.translate(model, file, output if is_whole else None, **given)
    lines = translation_lines(
        counted(), bool(details.n_best), as_json or details.attention, details.explain
    )
    if is_whole and not as_json:
        deque(counted(), 0)
    else:
        write_lines(lines, None if is_whole else output)
    if origins:
        log.info("segments: " + ", ".join(f"{n:,} {origin}" for origin, n in origins.most_common()))


@app.command(sort_key=62)
def score(
    model: Path,
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    explain: bool = False,
    as_json: Annotated[bool, JSON] = False,
    langs: Languages | None = None,
    runtime: Annotated[RuntimeOptions, FLAT] = RuntimeOptions(),
) -> None:
    """Print adequacy (higher is better), log P and log R for each pair.

    Parameters
    ----------
    model
        A folder that train wrote.
    corpus
        A bilingual file that convert reads, or two line-parallel files.
    output
        Where to write. By default, standard output.
    explain
        Also mark the source words that look dropped, and the target words that look repeated or
        invented.
    as_json
        Write a line of JSON for each pair.
    langs
        The two language codes, such as: de en. They choose among a file's languages.
    """
    check_writable([output] if output else [], corpus)
    scores = fidelign.score(model, corpus, explain=explain, langs=langs, **asdict(runtime))
    write_lines((score_line(each, as_json) for each in scores), output)
