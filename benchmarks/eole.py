"""eole as a peer: a GRU translator of Fidelign's widths, with Fidelign's subword models.

eole has no time budget. Two short trial runs find how many steps fill it, and are not counted.
"""

import json
import shutil
from pathlib import Path

from benchmarks.measure import Cost, measure

_TRIAL_STEPS = (10, 50)
_SUBWORDS = {"src_subword_model": "model/source.spm", "tgt_subword_model": "model/target.spm"}


def train(work: Path, minutes: float) -> Cost:
    """Train on work/corpus.tsv, into work/eole."""
    rows = [line.split("\t") for line in (work / "corpus.tsv").read_text("utf-8").splitlines()]
    for column, name in enumerate(("corpus.de", "corpus.en")):
        (work / name).write_text("".join(row[column] + "\n" for row in rows), "utf-8")
    _configure(work, steps=1)
    measure("eole", "build_vocab", "-config", "eole.yaml", "-n_sample", "-1", folder=work)

    def run(steps: int) -> Cost:
        shutil.rmtree(work / "eole", ignore_errors=True)
        _configure(work, steps)
        return measure("eole", "train", "-config", "eole.yaml", folder=work)

    few, more = (run(steps).wall for steps in _TRIAL_STEPS)
    per_step = (more - few) / (_TRIAL_STEPS[1] - _TRIAL_STEPS[0])
    return run(max(_TRIAL_STEPS[0] + round((60 * minutes - few) / per_step), 1))


def translate(work: Path, source: str, output: str) -> Cost:
    """Translate with a beam of 10, ranked by log P per piece."""
    files = "-model_path", "eole", "-src", source, "-output", output
    search = "-beam_size", 10, "-length_penalty", "avg", "-max_length", 100, "-batch_size", 32
    return measure("eole", "predict", *files, *search, folder=work)


def _configure(work: Path, steps: int) -> None:
    configuration = {
        "seed": 1,
        "overwrite": True,
        "save_data": "eole-data",
        "src_vocab": "eole.src.vocab",
        "tgt_vocab": "eole.tgt.vocab",
        "data": {"corpus": {"path_src": "corpus.de", "path_tgt": "corpus.en"}},
        "transforms": ["sentencepiece"],
        "transforms_configs": {"sentencepiece": _SUBWORDS},
        "model": {
            "architecture": "rnn",
            "hidden_size": 256,
            "embeddings": {"word_vec_size": 256},
            "share_decoder_embeddings": True,
            "encoder": {"encoder_type": "brnn", "rnn_type": "GRU", "layers": 1},
            "decoder": {"rnn_type": "GRU", "layers": 1, "global_attention": "mlp"},
        },
        "training": {
            "model_path": "eole",
            "train_steps": steps,
            "save_checkpoint_steps": steps,
            "num_workers": 0,
            "batch_type": "tokens",
            "batch_size": 2000,
            "normalization": "tokens",
            "bucket_size": 30000,
            "optim": "adam",
            "adam_beta2": 0.98,
            "learning_rate": 0.003,
            "decay_method": "cosine",
            "warmup_steps": min(50, steps // 2),
            "max_grad_norm": 1.0,
            "dropout": [0.3],
            "label_smoothing": 0.1,
        },
    }
    (work / "eole.yaml").write_text(json.dumps(configuration, indent=2))  # JSON is YAML
