"""eole as a peer. It trains on work/train.de and train.en, with a Fidelign model's subwords."""

import json
import re
import shutil
from pathlib import Path

from benchmarks.measure import Cost, measure

_TRIAL_STEPS = (10, 50)
_TIMED_STEPS = 4, 4  # in each report, and the reports that count. The first does not


def gru(hidden: int) -> dict:
    """A bidirectional encoder, and a decoder with additive attention."""
    return {
        "architecture": "rnn",
        "hidden_size": hidden,
        "share_decoder_embeddings": hidden == 256,  # it cannot tie unequal widths
        "encoder": {"encoder_type": "brnn", "rnn_type": "GRU", "layers": 1},
        "decoder": {"rnn_type": "GRU", "layers": 1, "global_attention": "mlp"},
    }


def transformer(hidden: int, layers: int) -> dict:
    """256 wide."""
    sizes = {"hidden_size": 256, "transformer_ff": hidden, "layers": layers, "heads": 8}
    return {"architecture": "transformer", **sizes}


def train(work: Path, subwords: str, minutes: float) -> Cost:
    """A GRU, into work/eole. Two trial runs find the steps that fill the time."""

    def run(steps: int) -> Cost:
        return _train(work, subwords, gru(256), {"train_steps": steps, "dropout": [0.3]})

    few, more = (run(steps).wall for steps in _TRIAL_STEPS)
    per_step = (more - few) / (_TRIAL_STEPS[1] - _TRIAL_STEPS[0])
    return run(max(_TRIAL_STEPS[0] + round((60 * minutes - few) / per_step), 1))


def speed(work: Path, subwords: str, network: dict, precision: str) -> tuple[float, Cost]:
    """Target pieces a second on one thread, by its own reports, with the allocator at its best."""
    steps = _TIMED_STEPS[0] * (_TIMED_STEPS[1] + 1)
    settings = {
        "train_steps": steps,
        "dropout": [0.1],
        "attention_dropout": [0.0],
        "compute_dtype": precision,
    }
    environment = "OMP_NUM_THREADS=1", "MALLOC_MMAP_MAX_=0", f"MALLOC_TRIM_THRESHOLD_={2**32}"
    cost = _train(work, subwords, network, settings, "env", *environment)
    rates = re.findall(r"/ *(\d+) tok/s", (work / "eole.log").read_text())[-_TIMED_STEPS[1] :]
    return len(rates) / sum(1 / int(rate) for rate in rates), cost


def translate(work: Path, source: str, output: str) -> Cost:
    """Translate with a beam of 10, ranked by log P per piece."""
    files = "-model_path", "eole", "-src", source, "-output", output
    search = "-beam_size", 10, "-length_penalty", "avg", "-max_length", 100, "-batch_size", 32
    return measure("eole", "predict", *files, *search, folder=work)


def _train(work: Path, subwords: str, network: dict, settings: dict, *prefix: str) -> Cost:
    shutil.rmtree(work / "eole", ignore_errors=True)
    models = {
        f"{side}_subword_model": f"{subwords}/{name}.vocabulary"
        for side, name in (("src", "source"), ("tgt", "target"))
    }
    configuration = {
        "seed": 1,
        "overwrite": True,
        "save_data": "eole-data",
        "report_every": _TIMED_STEPS[0],
        "src_vocab": f"{subwords}.src.vocab",
        "tgt_vocab": f"{subwords}.tgt.vocab",
        "data": {"corpus": {"path_src": "train.de", "path_tgt": "train.en"}},
        "transforms": ["sentencepiece"],
        "transforms_configs": {"sentencepiece": models},
        "model": {
            "embeddings": {"word_vec_size": 256},
            "share_decoder_embeddings": True,
            **network,
        },
        "training": {
            "model_path": "eole",
            "save_checkpoint_steps": settings["train_steps"],
            "num_workers": 0,
            "batch_type": "tokens",
            "batch_size": 2048,
            "normalization": "tokens",
            "bucket_size": 30000,
            "optim": "adam",
            "adam_beta2": 0.98,
            "learning_rate": 0.003,
            "decay_method": "cosine",
            "warmup_steps": min(50, settings["train_steps"] // 2),
            "max_grad_norm": 1.0,
            "label_smoothing": 0.1,
            **settings,
        },
    }
    (work / "eole.yaml").write_text(json.dumps(configuration, indent=2))  # JSON is YAML
    if not (work / f"{subwords}.tgt.vocab").exists():
        measure("eole", "build_vocab", "-config", "eole.yaml", "-n_sample", "-1", folder=work)
    return measure(
        *prefix, "eole", "train", "-config", "eole.yaml", messages=work / "eole.log", folder=work
    )
