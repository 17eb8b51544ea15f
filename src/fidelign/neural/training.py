"""Training in the paper's two stages: on log P, then from those weights on log P + lambda log R."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from fidelign.core.errors import FidelignError
from fidelign.core.progress import log
from fidelign.core.report import Stage
from fidelign.hardware import Hardware, keep_freed_memory
from fidelign.neural import recipe
from fidelign.neural.batches import Rows
from fidelign.neural.budget import Budget
from fidelign.neural.data import TrainingData
from fidelign.neural.dropout import Dropout
from fidelign.neural.model import Model
from fidelign.neural.scoring import score_pairs
from fidelign.options import TrainOptions

_LEAST_UPDATES = 5  # in each stage, however short the budget
_REPORT_SECONDS = 30


class Trainer:
    """AdamW, with a rate that falls in a straight line to zero as the budget runs out."""

    def __init__(
        self, data: TrainingData, options: TrainOptions, hardware: Hardware, budget: Budget
    ) -> None:
        self._data, self._options, self._hardware, self._budget = data, options, hardware, budget
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(options.seed)
            self.model = Model(recipe.shape(len(data.source), len(data.target)))
        self.model.network.softmax.expect(data.training.target.counts(len(data.target)))
        self.model.reconstructor.softmax.expect(data.training.source.counts(len(data.source)))
        self.model.to(hardware.device)
        groups = [*_groups(self.model.network, False), *_groups(self.model.reconstructor, True)]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-9, fused=True)

        tokens = int(data.training.source.lengths.sum() + data.training.target.lengths.sum()) // 2
        self._tokens = recipe.batch_tokens(tokens, options.minutes, hardware.device.type == "cuda")
        self._most_updates = recipe.most_updates(tokens, self._tokens)
        self._batches = self._endless_batches()
        self._generators = [
            torch.Generator(hardware.device).manual_seed(options.seed * recipe.SHARDS + shard)
            for shard in range(recipe.SHARDS)
        ]
        self._updates = 0
        self._epochs = 0.0

    def run(self) -> tuple[Stage, Stage]:
        """Train ``model`` through both stages."""
        keep_freed_memory()
        weights = sum(each.numel() for each in self.model.parameters())
        log.info(f"{len(self._data.training):,} pairs, {weights:,} weights, on {self._hardware}")
        self._budget.start_schedule()
        first = self._stage(0.0, until=recipe.FIRST_STAGE)
        self.model.start_reconstructor()
        return first, self._stage(self._options.reconstruction_weight, until=1.0)

    def _progress(self) -> float:
        return max(self._budget.progress(), self._updates / self._most_updates)

    def _stage(self, weight: float, until: float) -> Stage:
        name = "stage 2 (with the reconstructor)" if weight else "stage 1"
        updates_before, epochs_before = self._updates, self._epochs
        started = reported = self._budget.elapsed()
        losses = []
        with self._hardware.workers(recipe.SHARDS) as pool:
            while (
                done := self._updates - updates_before
            ) < _LEAST_UPDATES or self._progress() < until:
                self._set_rates(done)
                losses.append(self._update(pool, weight))
                if self._budget.elapsed() - reported > _REPORT_SECONDS:
                    reported = self._budget.elapsed()
                    log.info(
                        f"{name}: {min(self._progress(), 1):.0%} of the run, "
                        f"epoch {self._epochs:.1f}, loss {np.mean(losses):.2f}"
                    )
                    losses.clear()
        seconds = self._budget.elapsed() - started
        translating, reconstructing = self._validate()
        self._budget.reserve += self._budget.elapsed() - started - seconds
        epochs = self._epochs - epochs_before
        stage = Stage(done, epochs, seconds, translating, reconstructing if weight else None)
        log.info(f"{name}: {stage}")
        return stage

    def _set_rates(self, stage_updates: int) -> None:
        """The reconstructor starts late, so it runs through the whole schedule in its stage."""
        left = max(1 - self._progress(), 0.01)
        translator = min((self._updates + 1) / recipe.WARM_UP, left)
        reconstructor = min((stage_updates + 1) / 10, left / (1 - recipe.FIRST_STAGE), 1)
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak"] * (reconstructor if group["reconstructs"] else translator)

    def _update(self, pool: Executor, weight: float) -> float:
        """One step on a batch for each shard. Returns the loss per piece."""
        parameters = list((self.model if weight else self.model.network).parameters())
        rate = recipe.dropout(self._epochs)

        def differentiate(rows: Rows, generator: torch.Generator) -> tuple[Tensor, ...]:
            source, target = self._data.training.padded(rows, self._hardware.device)
            with self._hardware.autocast():
                dropout = Dropout(rate, generator)
                loss = self.model.loss(source, target, weight, dropout, recipe.SMOOTHING)
            scaled = loss / (recipe.SHARDS * self._tokens)
            return loss.detach(), *torch.autograd.grad(scaled, parameters)

        batches = list(islice(self._batches, recipe.SHARDS))
        shards = pool.map(differentiate, batches, self._generators)
        loss, *gradients = (sum(rest, first) for first, *rest in zip(*shards, strict=True))
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = gradient.contiguous()
        if not nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True).isfinite():
            raise FidelignError("training diverged. Try --precision fp32, or another --seed")
        self._optimiser.step()
        self._optimiser.zero_grad()
        rows = np.concatenate(batches)
        self._updates += 1
        self._epochs += len(rows) / len(self._data.training)
        return float(loss / self._data.training.target.lengths[rows].sum())

    def _endless_batches(self) -> Iterator[Rows]:
        chance = np.random.default_rng(self._options.seed)
        pairs = self._data.training
        while True:
            batches = pairs.batches(chance.permutation(len(pairs)), self._tokens)
            yield from (batches[n] for n in chance.permutation(len(batches)))

    def _validate(self) -> tuple[float | None, float | None]:
        dev = self._data.dev
        if not len(dev):
            return None, None
        log_p, log_r = score_pairs(self.model, dev, self._hardware).sum(0)
        return math.exp(-log_p / dev.target.lengths.sum()), math.exp(
            -log_r / dev.source.lengths.sum()
        )


def _groups(part: nn.Module, reconstructs: bool) -> Iterator[dict[str, object]]:
    """Tables of pieces, other matrices, and vectors, each with their rate and decay."""
    tables: list[Tensor] = []
    matrices: list[Tensor] = []
    vectors: list[Tensor] = []
    for name, parameter in part.named_parameters():
        kind = tables if name.endswith("table") else matrices if parameter.ndim > 1 else vectors
        kind.append(parameter)
    for params, peak, decay in (
        (tables, recipe.TABLE_LEARNING_RATE, recipe.WEIGHT_DECAY),
        (matrices, recipe.LEARNING_RATE, recipe.WEIGHT_DECAY),
        (vectors, recipe.LEARNING_RATE, 0.0),
    ):
        yield {"params": params, "peak": peak, "weight_decay": decay, "reconstructs": reconstructs}
