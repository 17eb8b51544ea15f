"""The first layers of a BERT, XLM-RoBERTa or DistilBERT, straight from its weights.

transformers would run the same layers, but takes longer to start than an article takes to encode.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from fidelign.hardware import int8
from fidelign.hardware.device import Hardware

Layer = Callable[[torch.Tensor], torch.Tensor]

FAMILIES = ("bert", "xlm-roberta", "roberta", "camembert", "distilbert")
DEPTH = 2 / 3  # of the layers. On the development sets, the rest add nothing to alignment
# Other names for BERT's weights.
_SYNONYMS = {
    r"^(bert|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"\.q_lin\.": ".self.query.",
    r"\.k_lin\.": ".self.key.",
    r"\.v_lin\.": ".self.value.",
    r"\.out_lin\.": ".output.dense.",
    r"\.sa_layer_norm\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
}


class Bert:
    """Products are in int8 on x86, in bf16 on a GPU that has it, and otherwise in fp32."""

    def __init__(
        self,
        config: dict[str, Any],
        weights: dict[str, torch.Tensor],
        hardware: Hardware,
        share: float = DEPTH,
    ) -> None:
        for pattern, name in _SYNONYMS.items():
            weights = {re.sub(pattern, name, key): value for key, value in weights.items()}
        self._weights, self._device = weights, hardware.device
        self._dtype = hardware.dtype if hardware.device.type == "cuda" else torch.float32
        quantised = hardware.device.type == "cpu" and int8.is_available()
        self.precision = "int8" if quantised else "fp32" if self._dtype == torch.float32 else "bf16"
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)

        # The table of tokens stays in its file, since a text uses little of it.
        self.tokens = weights["embeddings.word_embeddings.weight"]
        skipped = (
            0 if config["model_type"] in ("bert", "distilbert") else config["pad_token_id"] + 1
        )
        self.places = weights["embeddings.position_embeddings.weight"][skipped:].float()
        if (kinds := weights.get("embeddings.token_type_embeddings.weight")) is not None:
            self.places = self.places + kinds[0]
        self._first = self._normalising("embeddings")
        depth = max(round(share * (config.get("num_hidden_layers") or config["n_layers"])), 1)
        self.layers = [self._layer(f"encoder.layer.{number}") for number in range(depth)]

    def __call__(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """[sentence, token, width] on the CPU. ``mask`` is false at padding."""
        states = self.tokens[ids] + self.places[: ids.shape[1]]
        states = self._first(states.to(self._device, self._dtype))
        mask = mask[:, None, None].to(self._device)
        for project, gather, normalise, widen, narrow, renormalise in self.layers:
            # [3, sentence, head, token, width of a head]
            heads = project(states).unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], mask)
            states = normalise(gather(attended.transpose(1, 2).flatten(2)).add_(states))
            states = renormalise(narrow(functional.gelu(widen(states))).add_(states))
        return states.float().cpu()

    def _layer(self, name: str) -> tuple[Layer, ...]:
        return (
            self._linear(*(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))),
            self._linear(f"{name}.attention.output.dense"),
            self._normalising(f"{name}.attention.output"),
            self._linear(f"{name}.intermediate.dense"),
            self._linear(f"{name}.output.dense"),
            self._normalising(f"{name}.output"),
        )

    def _linear(self, *names: str) -> Layer:
        weight, bias = self._parameters(*names)
        if self.precision == "int8":
            return int8.Int8Linear(weight, bias)
        return partial(functional.linear, weight=weight, bias=bias)

    def _normalising(self, name: str) -> Layer:
        weight, bias = self._parameters(f"{name}.LayerNorm")
        return lambda states: functional.layer_norm(
            states, weight.shape, weight, bias, self._epsilon
        )

    def _parameters(self, *names: str) -> list[torch.Tensor]:
        """The weights and the biases of these layers, side by side."""
        parts = ([self._weights[f"{name}.{kind}"] for name in names] for kind in ("weight", "bias"))
        return [
            (torch.cat(own) if own[1:] else own[0]).to(self._device, self._dtype) for own in parts
        ]
