"""Loading an encoder from a model hub or a folder, and turning sentences into token vectors."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.encoder.bert import DEPTH, FAMILIES, Bert
from fidelign.hardware.device import Hardware, keep_freed_memory
from fidelign.options.runtime import RuntimeOptions

MOST_TOKENS = 256  # of a sentence. The rest is not read
_MOST_CHARACTERS = 16 * MOST_TOKENS
_BATCH_TOKENS = {"cpu": 384, "cuda": 16384}


class Encoded(NamedTuple):
    """The tokens of some sentences, without the model's own markers."""

    vectors: torch.Tensor  # [token, width], on the CPU
    bounds: list[NDArray[np.int64]]  # for each sentence, each token's first and end character
    summaries: torch.Tensor  # [sentence, width]: the first marker's vector


class Encoder:
    """A model like BERT, with a share of its layers: by default, those that alignment needs."""

    def __init__(self, name: str, runtime: RuntimeOptions, depth: float = DEPTH) -> None:
        self._hardware = Hardware.choose(runtime)
        keep_freed_memory()
        try:
            config = json.loads(_find(name, "config.json").read_bytes())
            if config["model_type"] not in FAMILIES or config.get("hidden_act", "gelu") != "gelu":
                raise ValueError(
                    f"it is a {config['model_type']}, and not a {' or '.join(FAMILIES)}"
                )
            self._tokenizer = Tokenizer.from_file(str(_find(name, "tokenizer.json")))
            self._bert = Bert(
                config, load_file(_find(name, "model.safetensors")), self._hardware, depth
            )
        except Exception as error:  # tokenizers and safetensors raise no narrower kind
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).strip()
            raise InputError(f"cannot load the encoder {name}: {cause.splitlines()[0]}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(MOST_TOKENS, len(self._bert.places)))
        layers, device = len(self._bert.layers), self._hardware.device
        log.info(f"{name}: {layers} layers in {self._bert.precision} on {device}")

    def encode(self, sentences: Sequence[str]) -> Encoded:
        """One pass over each sentence."""
        tokenized = self._tokenizer.encode_batch([text[:_MOST_CHARACTERS] for text in sentences])
        bounds = [np.array(own.offsets, np.int64).reshape(-1, 2) for own in tokenized]
        real = [own[:, 1] > own[:, 0] for own in bounds]
        ids = [torch.tensor(own.ids or [0]) for own in tokenized]
        batches = list(self._batches([len(own) for own in ids]))
        vectors, summaries = {}, {}
        with self._hardware.workers(len(batches)) as pool:
            outputs = pool.map(lambda batch: self._run([ids[n] for n in batch]), batches)
            for batch, output in zip(batches, outputs, strict=True):
                for n, own in zip(batch, output, strict=True):
                    vectors[n], summaries[n] = own[: len(real[n])][real[n]], own[0].clone()
        return Encoded(
            torch.cat([vectors[n] for n in range(len(ids))]),
            [own[kept] for own, kept in zip(bounds, real, strict=True)],
            torch.stack([summaries[n] for n in range(len(ids))]),
        )

    def look_up(self, words: Sequence[str]) -> torch.Tensor:
        """[word, width]: the mean of each word's tokens in the model's first table."""
        ids = [own.ids for own in self._tokenizer.encode_batch(words, add_special_tokens=False)]
        tokens = torch.tensor([token for own in ids for token in own], dtype=torch.long)
        starts = torch.tensor([0, *accumulate(map(len, ids[:-1]))])
        return torch.nn.functional.embedding_bag(tokens, self._bert.tokens, starts).float()

    def _batches(self, sizes: list[int]) -> Iterator[list[int]]:
        """Sentences of about one length together, so that little is padding."""
        order = sorted(range(len(sizes)), key=lambda n: -sizes[n])
        while order:
            count = max(_BATCH_TOKENS[self._hardware.device.type] // sizes[order[0]], 1)
            yield order[:count]
            order = order[count:]

    def _run(self, ids: list[torch.Tensor]) -> torch.Tensor:
        padded = pad_sequence(ids, batch_first=True, padding_value=-1)
        return self._bert(padded.clamp(min=0), padded >= 0)


def _find(name: str, file: str) -> Path:
    """One of the model's files, which is downloaded the first time."""
    if Path(name).exists():
        return (Path(name) / file).resolve(strict=True)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, file)  # which spares each run a call to the hub
    return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))
