"""``translate`` and ``score``: a model applied to files. For strings, use ``Translator``."""

from collections.abc import Iterator
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.core.files import Outputs, PathLike, check_writable
from fidelign.core.translation import PairScore, Translation
from fidelign.formats.bilingual.table import ending, read_corpus
from fidelign.formats.plain import lines_of, read_blocks
from fidelign.formats.readers.table import format_of
from fidelign.jobs.paths import Paths, as_paths
from fidelign.jobs.translator import Translator
from fidelign.options.checks import gather
from fidelign.options.hybrid import HybridOptions
from fidelign.options.neural import DetailOptions, Ranking, TranslateOptions
from fidelign.options.runtime import Device, Precision, RuntimeOptions

_CATALOGUES = "po", "pot", "xlf", "xliff", "sdlxliff", "mqxliff", "mxliff"


def translate(
    model: PathLike,
    file: PathLike,
    output: PathLike | None = None,
    *,
    memory: PathLike | None = HybridOptions.memory,
    glossary: PathLike | None = HybridOptions.glossary,
    document: bool = HybridOptions.document,
    beam: int = TranslateOptions.beam,
    rerank: bool = TranslateOptions.rerank,
    ranking: Ranking = TranslateOptions.ranking,
    length_penalty: float = TranslateOptions.length_penalty,
    n_best: int | None = DetailOptions.n_best,
    explain: bool = DetailOptions.explain,
    attention: bool = DetailOptions.attention,
    device: Device = RuntimeOptions.device,
    precision: Precision = RuntimeOptions.precision,
    threads: int | None = RuntimeOptions.threads,
) -> Iterator[Translation]:
    """Translate plain text line for line, as it is read, or a document in its own format.

    A document is written at once, to ``output`` or to standard output, and gives a translation
    for each block. Lines are written only if there is an ``output``. See ``HybridOptions``,
    ``TranslateOptions``, ``DetailOptions`` and ``RuntimeOptions``.
    """
    options, details = vars(gather(TranslateOptions, locals())), gather(DetailOptions, locals())
    path, runtime = Path(file), vars(gather(RuntimeOptions, locals()))
    is_whole = document or is_document(path, output)
    if is_whole and (n_best or attention):
        raise OptionError("lists and attention are for plain text, line for line")
    check_writable(
        [Path(output)] if output else [], map(Path, filter(None, [file, memory, glossary]))
    )
    translator = Translator(model, memory=memory, glossary=glossary, **runtime)
    if is_whole:
        return iter(translator.document(path, output, explain=explain, **options))
    blocks = read_blocks(path, live=True)
    found = (
        each
        for block in blocks
        for each in translator.stream(lines_of(block), **options, **vars(details))
    )
    if output is None:
        return found
    translations = list(found)
    with Outputs() as outputs, outputs.text(Path(output)) as stream:
        stream.writelines(f"{each.text}\n" for each in translations)
    return iter(translations)


def is_document(file: Path, output: PathLike | None) -> bool:
    """Whether the names ask for more than lines of plain text."""
    if ending(file) in _CATALOGUES or (output and ending(Path(output)).endswith(("xlf", "xliff"))):
        return True
    return format_of(file.name) not in (None, "", "text")


def score(
    model: PathLike,
    corpus: Paths,
    *,
    explain: bool = False,
    langs: Languages | None = None,
    device: Device = RuntimeOptions.device,
    precision: Precision = RuntimeOptions.precision,
    threads: int | None = RuntimeOptions.threads,
) -> list[PairScore]:
    """Adequacy, log P and log R for each pair of a corpus. See ``RuntimeOptions``."""
    pairs = read_corpus(as_paths(corpus), langs).pairs
    translator = Translator(model, device=device, precision=precision, threads=threads)
    return translator.score(pairs, explain=explain)
