"""Loading an encoder from a model hub or a folder, and turning sentences into token vectors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.encoder import int8
from fidelign.hardware import Hardware, keep_freed_memory
from fidelign.options import RuntimeOptions

DEPTH = 2 / 3  # of the layers. On the development sets, the rest add nothing to alignment
MOST_TOKENS = 256  # of a sentence. The rest is not read
_MOST_CHARACTERS = 16 * MOST_TOKENS
_BATCH_TOKENS = {"cpu": 384, "cuda": 16384}


class Encoded(NamedTuple):
    """The tokens of some sentences, without the model's own markers."""

    vectors: torch.Tensor  # [token, width], on the CPU
    bounds: list[NDArray[np.int64]]  # for each sentence, each token's first and end character


class Encoder:
    """A model like BERT, with only the layers that alignment needs."""

    def __init__(self, name: str, runtime: RuntimeOptions) -> None:
        self.hardware = hardware = Hardware.choose(runtime)
        try:
            with _quietly():
                config = AutoConfig.from_pretrained(name, trust_remote_code=False)
                config.num_hidden_layers = max(round(DEPTH * config.num_hidden_layers), 1)
                self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
                self._model = AutoModel.from_pretrained(
                    name, config=config, trust_remote_code=False, dtype=torch.float32
                )
        except (OSError, ValueError, AttributeError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot load the encoder {name}: {cause}") from error
        if config.is_encoder_decoder or self._tokenizer.pad_token_id is None:
            raise InputError(f"{name} is not an encoder like BERT. Try sentence-transformers/LaBSE")
        self._longest = min(MOST_TOKENS, getattr(config, "max_position_embeddings", 512) - 2)
        self._model.eval().requires_grad_(False).to(hardware.device)
        precision = "bf16" if hardware.bf16 else "fp32"
        if hardware.device.type == "cpu" and int8.is_available():
            int8.quantise(self._model)
            self.hardware, precision = replace(hardware, bf16=False), "int8"
        keep_freed_memory()
        log.info(f"{name}: {config.num_hidden_layers} layers in {precision} on {hardware.device}")

    def encode(self, sentences: Sequence[str]) -> Encoded:
        """One pass over each sentence."""
        tokenized = self._tokenizer(
            [text[:_MOST_CHARACTERS] for text in sentences],
            truncation=True,
            max_length=self._longest,
            return_offsets_mapping=True,
        )
        bounds = [np.array(own, np.int64).reshape(-1, 2) for own in tokenized["offset_mapping"]]
        real = [own[:, 1] > own[:, 0] for own in bounds]
        ids = [torch.tensor(own, dtype=torch.long) for own in tokenized["input_ids"]]
        batches = list(self._batches([len(own) for own in ids]))
        vectors = {}
        with self.hardware.workers(len(batches)) as pool:
            outputs = pool.map(lambda batch: self._run([ids[n] for n in batch]), batches)
            for batch, output in zip(batches, outputs, strict=True):
                for n, own in zip(batch, output, strict=True):
                    vectors[n] = own[: len(real[n])][real[n]]
        return Encoded(
            torch.cat([vectors[n] for n in range(len(ids))]),
            [own[kept] for own, kept in zip(bounds, real, strict=True)],
        )

    def look_up(self, words: Sequence[str]) -> torch.Tensor:
        """[word, width]: the mean of each word's tokens in the model's first table."""
        ids = self._tokenizer(list(words), add_special_tokens=False)["input_ids"]
        table = self._model.get_input_embeddings().weight
        tokens, starts = [token for own in ids for token in own], [0, *accumulate(map(len, ids))]
        indices = (torch.tensor(each, dtype=torch.long, device=table.device) for each in (tokens, starts[:-1]))
        return torch.nn.functional.embedding_bag(next(indices), table, next(indices)).cpu()

    def _batches(self, sizes: list[int]) -> Iterator[list[int]]:
        """Sentences of about one length together, so that little is padding."""
        order = sorted(range(len(sizes)), key=lambda n: -sizes[n])
        while order:
            count = max(_BATCH_TOKENS[self.hardware.device.type] // max(sizes[order[0]], 1), 1)
            yield order[:count]
            order = order[count:]

    def _run(self, ids: list[torch.Tensor]) -> torch.Tensor:
        pad, device = torch.nn.utils.rnn.pad_sequence, self.hardware.device
        inputs = pad(ids, True, self._tokenizer.pad_token_id).to(device)
        mask = pad([torch.ones_like(own) for own in ids], True).to(device)
        with torch.no_grad(), self.hardware.autocast():
            states: torch.Tensor = self._model(inputs, attention_mask=mask).last_hidden_state
        return states.float().cpu()


@contextmanager
def _quietly() -> Iterator[None]:
    """The layers that are left out would be reported as unexpected."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
