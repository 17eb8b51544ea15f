"""What reconstruction costs in training and in decoding. Nothing else runs meanwhile."""

import json
import time
from pathlib import Path

from benchmarks.measure import table
from benchmarks.paper.lab import Lab, System, record
from benchmarks.paper.plan import DEV, Plan, first_stage, systems

_UPDATES = 25  # of each stage


def section(lab: Lab, plan: Plan) -> str:
    """Starting and loading are left out."""
    base, found = plan.rnn, systems(lab, plan)
    first = record(start := first_stage(lab, base))["translation_stage"]
    epochs = _UPDATES * first["epochs"] / first["updates"]
    options = "--epochs", epochs, "--reconstruction-epochs", epochs, *base.options
    options += "--minutes", 2  # which shortens the validations
    brief = record(lab.train("timed", base.corpus, "--init", start, *options))
    source, rows = lab.side(DEV._replace(step=plan.step), "zh"), []
    for name in "Baseline", "λ 1, both phases":
        stage = brief["translation_stage" if name == "Baseline" else "reconstruction_stage"]
        timed = lab.once(
            lab.out / f"{found[name].model.name}.speed.json",
            lambda own, name=name: own.write_text(
                json.dumps(_decoding(found[name], source, lab.threads))
            ),
        )
        pace = round(stage["target_pieces"] / stage["seconds"])
        rows.append([name, pace, json.loads(timed.read_bytes())])
    head = "System", "Training, pieces a second", "Decoding at beam 10, segments a second"
    return table("Speed", head, rows)


def _decoding(system: System, source: Path, threads: int) -> float:
    import fidelign

    translator = fidelign.Translator(system.model, threads=threads)
    lines = source.read_text("utf-8").splitlines()
    options = {"rerank": False} if system.ranking == "normalised" else {"ranking": system.ranking}
    list(translator.stream(lines[:20], **options))
    started = time.perf_counter()
    list(translator.stream(lines, **options))
    return len(lines) / (time.perf_counter() - started)
