"""The last stages: a translator is trained on the corpus, and scored on what was held out."""

import shutil
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import cast

from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import TooSmallError
from fidelign.core.files import Outputs
from fidelign.core.progress import log
from fidelign.formats.plain import one_line
from fidelign.formats.project import Layout
from fidelign.jobs.building.facts import Scored, Trained
from fidelign.jobs.building.holding import hold_out, rows_of
from fidelign.jobs.engine_choice import choose_engine
from fidelign.jobs.train import train
from fidelign.jobs.translator import Translator
from fidelign.options.build import BuildOptions
from fidelign.options.neural import Engine, TrainOptions
from fidelign.options.runtime import RuntimeOptions

_SAMPLES = 12  # translations in the report


def train_translator(
    layout: Layout, languages: Languages, options: BuildOptions, key: str
) -> Trained:
    """The earlier model serves until the new one is whole. A run with the same key resumes."""
    bench = layout.work / f"training-{key[:16]}"
    for stale in set(layout.work.glob("training-*")) - {bench}:
        shutil.rmtree(stale)
    bench.mkdir(exist_ok=True)
    facts = Trained(engine=None, reason="--engine none was given", pairs=0, held_out=0)
    if options.engine != "none":
        own = TrainOptions(engine=options.engine, minutes=options.minutes, langs=languages)
        facts = _train(layout, bench, own, options.threads)
    _install(layout, bench / "model" if facts["engine"] else None, bench)
    layout.held_out.unlink(missing_ok=True)
    shutil.rmtree(bench)
    return facts


def _train(layout: Layout, bench: Path, options: TrainOptions, threads: int | None) -> Trained:
    held, corpus = hold_out(layout.corpus), bench / "corpus.tsv"
    with Outputs() as outputs, outputs.text(corpus) as stream:
        rows = compress(rows_of(layout.corpus), ~held)
        stream.writelines(f"{source}\t{target}\n" for source, target, *_ in rows)
    pairs = Corpus.of_pairs(SentencePair(row[0], row[1]) for row in rows_of(corpus))
    # Not the model's folder, so that a resumed run gives the reason that the first one did.
    engine, reason, _ = choose_engine(pairs, bench, options, RuntimeOptions())
    log.info(f"training the translator: {engine}, since {reason}")
    try:
        train(
            corpus,
            bench / "model",
            engine=cast(Engine, engine),
            minutes=options.minutes,
            langs=options.langs,
            threads=threads,
        )
    except TooSmallError as error:
        reason = str(error).replace(str(corpus), "the corpus")
        return Trained(engine=None, reason=reason, pairs=0, held_out=0)
    return Trained(engine=engine, reason=reason, pairs=int((~held).sum()), held_out=int(held.sum()))


def _install(layout: Layout, new: Path | None, bench: Path) -> None:
    """Only renames touch the places where a model is looked for, so none is ever half there."""
    place, waiting = layout.model_places

    def discard_waiting() -> None:
        shutil.rmtree(bench / "discarded", ignore_errors=True)
        with suppress(FileNotFoundError):
            waiting.rename(bench / "discarded")

    if place.exists():
        discard_waiting()
        place.rename(waiting)
    if new:
        new.rename(place)
    discard_waiting()


def score_translator(layout: Layout, threads: int | None) -> Scored:
    """The engine alone is scored: the memory holds these very sentences."""
    from fidelign.metrics.translations import Bleu, chrf

    held = list(compress(rows_of(layout.corpus), hold_out(layout.corpus)))
    log.info(f"scoring the translator on {len(held):,} held-out pairs")
    sources, references = ([row[side] for row in held] for side in (0, 1))
    translations = Translator(layout.model_places[0], threads=threads).translate(sources)
    rows = list(zip(sources, references, map(one_line, translations), strict=True))
    with Outputs() as outputs, outputs.text(layout.held_out) as stream:
        stream.writelines("\t".join(row) + "\n" for row in rows)
    scores = Bleu([references]).signed(translations), chrf(translations, [references], False)
    samples = [rows[n * len(rows) // _SAMPLES] for n in range(_SAMPLES)]
    return Scored(
        bleu=scores[0].score,
        chrf=scores[1].score,
        signatures=[each.signature for each in scores],
        samples=[[source, translation, reference] for source, reference, translation in samples],
    )
