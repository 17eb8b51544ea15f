"""``train``: a corpus in, a model folder out."""

import time
from pathlib import Path

from fidelign.core.corpus import Corpus, Languages
from fidelign.core.errors import OptionError
from fidelign.core.files import PathLike, check_folder_writable
from fidelign.core.progress import log
from fidelign.core.report import PhraseReport, TrainingReport
from fidelign.formats.bilingual.table import read_corpus
from fidelign.formats.learnt import Recorder
from fidelign.formats.model import check_destination
from fidelign.jobs.engine_choice import choose_engine
from fidelign.jobs.paths import Paths, as_paths
from fidelign.options.checks import gather
from fidelign.options.neural import (
    Architecture,
    ContextGate,
    Coverage,
    Engine,
    Optimiser,
    Preset,
    Reads,
    TrainOptions,
)
from fidelign.options.runtime import Device, Precision, RuntimeOptions


def train(
    corpus: Paths,
    output: PathLike,
    *,
    dev: Paths | None = None,
    minutes: float | None = TrainOptions.minutes,
    epochs: float | None = TrainOptions.epochs,
    reconstruction_epochs: float | None = TrainOptions.reconstruction_epochs,
    engine: Engine = TrainOptions.engine,
    preset: Preset = TrainOptions.preset,
    init: PathLike | None = TrainOptions.init,
    architecture: Architecture = TrainOptions.architecture,
    coverage: Coverage = TrainOptions.coverage,
    context_gate: ContextGate = TrainOptions.context_gate,
    reconstruction_weight: float | None = TrainOptions.reconstruction_weight,
    reconstructor_reads: Reads | None = TrainOptions.reconstructor_reads,
    reconstructor_hidden: int | None = TrainOptions.reconstructor_hidden,
    reconstructor_warmup: float | None = TrainOptions.reconstructor_warmup,
    width: int | None = TrainOptions.width,
    hidden: int | None = TrainOptions.hidden,
    layers: int | None = TrainOptions.layers,
    vocabulary: int | None = TrainOptions.vocabulary,
    batch_tokens: int | None = TrainOptions.batch_tokens,
    dropout: float | None = TrainOptions.dropout,
    agreement: float | None = TrainOptions.agreement,
    optimiser: Optimiser | None = TrainOptions.optimiser,
    patience: int | None = TrainOptions.patience,
    restart: bool = TrainOptions.restart,
    langs: Languages | None = TrainOptions.langs,
    seed: int = TrainOptions.seed,
    device: Device = RuntimeOptions.device,
    precision: Precision = RuntimeOptions.precision,
    threads: int | None = RuntimeOptions.threads,
) -> TrainingReport | PhraseReport:
    """Train a neural or phrase-based translator. See ``TrainOptions`` and ``RuntimeOptions``.

    ``corpus`` and ``dev`` are each one bilingual file or two line-parallel files. Without ``dev``,
    a little of the corpus is held out. An unfinished neural run in ``output`` is resumed.
    """
    started = time.monotonic()
    options, runtime = gather(TrainOptions, locals()), gather(RuntimeOptions, locals())
    if engine == "phrase" and (device == "cuda" or precision != RuntimeOptions.precision):
        raise OptionError("device and precision are the neural engine's. Leave them out")
    folder, paths = Path(output), as_paths(corpus)
    check_folder_writable(folder)
    read = read_corpus(paths, langs)
    dev_pairs = read_corpus(as_paths(dev), read.languages).pairs if dev else None
    chosen, reason, read = choose_engine(read, folder, options, runtime)
    check_destination(folder, chosen)
    if engine == "auto":
        log.info(f"engine: {chosen}, since {reason}")
    recorder = Recorder()
    read = Corpus.of_pairs(recorder.watch(read.pairs), read.languages)
    report: TrainingReport | PhraseReport
    if chosen == "phrase":
        from fidelign.phrase import training

        report = training.train(read, str(paths[0]), dev_pairs, folder, options, threads, started)
    else:
        from fidelign.neural.training import run

        order = run.Order(read, str(paths[0]), dev_pairs, folder, options, started)
        report = run.train(order, runtime)
    if folder.is_dir():  # of several processes, only the first makes it
        recorder.save(folder)
    return report
