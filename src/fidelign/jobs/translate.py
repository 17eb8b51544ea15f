"""``translate`` and ``score``: a model applied to files. For strings, use ``Translator``."""

from collections.abc import Iterator
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.files import PathLike
from fidelign.core.translation import PairScore, Translation
from fidelign.formats.bilingual.table import read_corpus
from fidelign.formats.plain import lines_of, read_blocks
from fidelign.jobs.paths import Paths, as_paths
from fidelign.options.checks import gather
from fidelign.options.neural import DetailOptions, Ranking, TranslateOptions
from fidelign.options.runtime import Device, Precision, RuntimeOptions


def translate(
    model: PathLike,
    file: PathLike,
    *,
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
    """Translate a text file, line for line, as it is read.

    See ``TranslateOptions``, ``DetailOptions`` and ``RuntimeOptions``.
    """
    options = vars(gather(TranslateOptions, locals())) | vars(gather(DetailOptions, locals()))

    from fidelign.neural.translator import Translator

    translator = Translator(model, device=device, precision=precision, threads=threads)
    blocks = read_blocks(Path(file), live=True)
    return (each for block in blocks for each in translator.stream(lines_of(block), **options))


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

    from fidelign.neural.translator import Translator

    translator = Translator(model, device=device, precision=precision, threads=threads)
    return translator.score(pairs, explain=explain)
