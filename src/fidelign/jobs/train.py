"""``train``: a corpus in, a model folder out."""

import time
from dataclasses import asdict
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.errors import InputError
from fidelign.core.files import PathLike, check_folder_writable
from fidelign.core.report import TrainingReport
from fidelign.formats.table import read_corpus
from fidelign.jobs.paths import Paths, as_paths
from fidelign.options import Device, Engine, Precision, RuntimeOptions, TrainOptions
from fidelign.text.language import identify


def train(
    corpus: Paths,
    output: PathLike,
    *,
    dev: Paths | None = None,
    minutes: float = TrainOptions.minutes,
    engine: Engine = TrainOptions.engine,
    reconstruction_weight: float = TrainOptions.reconstruction_weight,
    langs: Languages | None = TrainOptions.langs,
    seed: int = TrainOptions.seed,
    device: Device = RuntimeOptions.device,
    precision: Precision = RuntimeOptions.precision,
    threads: int | None = RuntimeOptions.threads,
) -> TrainingReport:
    """Train a translator with a reconstructor. See ``TrainOptions`` and ``RuntimeOptions``.

    ``corpus`` and ``dev`` are each one bilingual file or two line-parallel files. Without ``dev``,
    a little of the corpus is held out.
    """
    started = time.monotonic()
    options = TrainOptions(
        minutes=minutes,
        engine=engine,
        reconstruction_weight=reconstruction_weight,
        langs=langs,
        seed=seed,
    )
    runtime = RuntimeOptions(device=device, precision=precision, threads=threads)
    folder, paths = Path(output), as_paths(corpus)
    check_folder_writable(folder)
    read = read_corpus(paths, langs)
    pairs = list(read.pairs)
    dev_pairs = read_corpus(as_paths(dev), read.languages).pairs if dev else None

    import numpy as np

    from fidelign.neural import storage  # first, since it says what to install

    # isort: split
    from fidelign.hardware import Hardware
    from fidelign.neural.budget import Budget
    from fidelign.neural.data import prepare
    from fidelign.neural.ranking import Ranking
    from fidelign.neural.training import Trainer

    storage.check_destination(folder)
    hardware, budget = Hardware.choose(runtime), Budget(60 * minutes, started)
    language = read.languages[0] if read.languages else identify([p.source for p in pairs])
    try:
        data = prepare(pairs, dev_pairs, budget, seed)
    except InputError as error:
        raise InputError(f"{paths[0]}: {error}") from None
    trainer = Trainer(data, options, hardware, budget)
    report = TrainingReport(
        len(data.training),
        len(data.dev),
        reconstruction_weight,
        seed,
        str(hardware),
        *trainer.run(),
    )
    source_lengths, target_lengths = data.training.source.lengths, data.training.target.lengths
    stored = storage.StoredModel(
        trainer.model,
        data.source,
        data.target,
        Ranking(),
        language,
        longest_source=int(np.quantile(source_lengths, 0.999)),
        length_ratio=float(target_lengths.sum() / source_lengths.sum()),
        training=asdict(report),
    )
    storage.save(stored, folder)
    return report
