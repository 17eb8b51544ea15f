"""``translate`` and ``score``: a model applied to files. For strings, use ``Translator``."""

from pathlib import Path
from typing import TYPE_CHECKING

from fidelign.core.corpus import Languages
from fidelign.core.files import PathLike
from fidelign.formats.plain import read_lines
from fidelign.formats.table import read_corpus
from fidelign.jobs.paths import Paths, as_paths
from fidelign.options import Device, Precision, RuntimeOptions, TranslateOptions

if TYPE_CHECKING:
    from fidelign.neural.translator import PairScore


def translate(
    model: PathLike,
    file: PathLike,
    *,
    beam: int = TranslateOptions.beam,
    rerank: bool = TranslateOptions.rerank,
    device: Device = RuntimeOptions.device,
    precision: Precision = RuntimeOptions.precision,
    threads: int | None = RuntimeOptions.threads,
) -> list[str]:
    """Translate a text file, line for line. See ``TranslateOptions`` and ``RuntimeOptions``."""
    from fidelign.neural.translator import Translator

    translator = Translator(model, device=device, precision=precision, threads=threads)
    return translator.translate(read_lines(Path(file)), beam=beam, rerank=rerank)


def score(
    model: PathLike,
    corpus: Paths,
    *,
    langs: Languages | None = None,
    device: Device = RuntimeOptions.device,
    precision: Precision = RuntimeOptions.precision,
    threads: int | None = RuntimeOptions.threads,
) -> list["PairScore"]:
    """Adequacy, log P and log R for each pair of a corpus. See ``RuntimeOptions``."""
    pairs = read_corpus(as_paths(corpus), langs).pairs

    from fidelign.neural.translator import Translator

    return Translator(model, device=device, precision=precision, threads=threads).score(pairs)
