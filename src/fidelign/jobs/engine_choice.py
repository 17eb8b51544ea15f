"""Which engine suits a corpus and a budget. docs/benchmarks.md has the figures behind this."""

import math
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

from fidelign.core.corpus import Corpus
from fidelign.core.threads import cores
from fidelign.formats.model import CHECKPOINT
from fidelign.options.neural import DEFAULT_MINUTES, TrainOptions
from fidelign.options.runtime import RuntimeOptions

_LEAST_PAIRS = 10_000
# A network draws level after so many minutes of one core, or after one for so much text.
_LEAST_MINUTES, _BYTES_A_MINUTE = 8, 250_000
_GPU = 50  # cores, at a guess
_SAMPLE = 200_000  # pairs that are read to measure the corpus


def choose_engine(
    corpus: Corpus, folder: Path, options: TrainOptions, runtime: RuntimeOptions
) -> tuple[str, str, Corpus]:
    """The engine, the reason, and the corpus, whose start may have been read."""
    if options.engine != "auto":
        return options.engine, "it was asked for", corpus
    if options.neural_only or runtime.device == "cuda" or runtime.precision != "auto":
        return "neural", "an option of the neural engine was given", corpus
    if not (find_spec("torch") and find_spec("sentencepiece")):
        return "phrase", "the extra 'neural' is not installed", corpus
    if (folder / CHECKPOINT).exists():
        return "neural", f"{folder} holds an unfinished neural run", corpus
    pairs = iter(corpus.pairs)
    head = list(islice(pairs, _SAMPLE))
    corpus = replace(
        Corpus.of_pairs(chain(head, pairs), corpus.languages), left_out=corpus.left_out
    )
    if len(head) < _LEAST_PAIRS:
        return "phrase", f"{len(head):,} pairs are too few for a network to do better", corpus
    minutes, size = (
        options.minutes or DEFAULT_MINUTES,
        sum(len(f"{a}{b}".encode(errors="replace")) for a, b, _ in head),
    )
    needed = max(_LEAST_MINUTES, size / _BYTES_A_MINUTE)
    needed /= _GPU if runtime.device != "cpu" and _has_gpu() else runtime.threads or cores()
    if minutes < needed:
        return "phrase", f"a network would need --minutes {math.ceil(needed)} to do better", corpus
    return "neural", f"it does better with this much text and {minutes:g} minutes", corpus


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()
