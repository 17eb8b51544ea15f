"""Training in the paper's two stages: on log P, then from those weights on log P + lambda log R."""

import json
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import asdict, dataclass

import torch
from torch import Tensor

from fidelign.core.progress import log
from fidelign.core.report import Stage, Validation
from fidelign.hardware.device import Hardware
from fidelign.lexical.ragged import Places
from fidelign.neural.batches import Pairs, divide
from fidelign.neural.networks.model import Model, Objective
from fidelign.neural.ops.dropout import Dropout
from fidelign.neural.ops.softmax import Targets
from fidelign.neural.training import validation
from fidelign.neural.training.checkpoint import Checkpoint
from fidelign.neural.training.feed import Feed, Portion
from fidelign.neural.training.optimiser import Optimiser
from fidelign.neural.training.schedule import Schedule
from fidelign.neural.training.team import Team

_REPORT_SECONDS = 20  # between lines of progress, and between checkpoints
_SAVING_SHARE = 0.02  # of the time, at most
_AVERAGING = 0.4  # the weight of the latest checkpoint in their average
_LEAST_DEV = 20  # pairs. Fewer cannot say when to stop, or which weights to keep


@dataclass(frozen=True)
class Sitting:
    """What one sitting of a run has to work with."""

    feed: Feed
    dev: Pairs
    hardware: Hardware
    team: Team
    pool: Executor
    workers: int
    clock: Callable[[], float]  # seconds since the sitting began
    deadline: float | None  # for the last update, in seconds of the whole run
    save: Callable[[], None]  # writes the checkpoint


class Trainer:
    """Carries a run on from its checkpoint, which it keeps up to date."""

    def __init__(self, model: Model, run: Checkpoint, sitting: Sitting) -> None:
        self._model, self._sitting = model, sitting
        self._reader, self._recipe, self._progress = run.reader, run.recipe, run.progress
        self._seed, self._earlier = run.inputs["seed"], run.progress.seconds
        self._optimiser = optimiser = Optimiser(model, run.recipe, sitting.hardware)
        self._average, self._kept = optimiser.weights.clone(), optimiser.weights.clone()
        arrays = {"weights": optimiser.weights, "moments": optimiser.moments}
        arrays |= {"average": self._average, "kept": self._kept}
        for name, values in run.arrays.items():
            arrays[name].copy_(values)
        run.arrays = arrays
        optimiser.show(optimiser.weights)
        self._progress.seconds = self._agreed(self._earlier + sitting.clock())
        self._schedule = Schedule(run.recipe, run.progress, sitting.deadline)
        self._losses: list[float] = []
        self._reported = self._save_due = sitting.clock()
        self._save_due += _REPORT_SECONDS

    def run(self) -> Model:
        """Train through the stages that are left. Returns the best weights, in full precision."""
        portions = self._sitting.feed.portions(self._recipe, self._progress.place)
        while len(self._progress.stages) < 1 + self._recipe.design.reconstructor:
            self._stage(portions)
        for each, weights in [
            (each, self._optimiser.view(each)) for each in self._model.parameters()
        ]:
            each.data = weights.cpu()
        return self._model

    def _stage(self, portions: Iterator[Portion]) -> None:
        recipe, progress, schedule = self._recipe, self._progress, self._schedule
        stale = False
        while not (stale or schedule.stage_is_over()):
            before = progress.share
            self._update(next(portions))
            schedule.advance()
            passed = [
                math.floor(min(share, 1) * recipe.validations) for share in (before, progress.share)
            ]
            if schedule.stage_is_over():
                break
            if passed[1] > passed[0]:
                self._validate()
                stale = progress.stale >= (recipe.patience or math.inf)
            if not stale:
                self._keep_up(validated=passed[1] > passed[0])
        if not stale:
            self._validate()
        self._end_stage(stale)

    def _end_stage(self, early: bool) -> None:
        progress, optimiser = self._progress, self._optimiser
        epochs = progress.epochs - sum(stage.epochs for stage in progress.stages)
        stage = Stage(
            progress.stage_updates, epochs, progress.target_pieces, progress.busy_seconds, early
        )
        progress.stages.append(stage)
        progress.target_pieces, progress.busy_seconds, progress.stale = 0, 0.0, 0
        log.info(f"stage {len(progress.stages)}: {stage}")
        reconstructor = self._model.reconstructor if len(progress.stages) == 1 else None
        constant_rate = self._recipe.optimiser == "adadelta"
        if early or constant_rate or not reconstructor:  # else the rate has yet to fall
            optimiser.weights.copy_(self._kept)
        if reconstructor:
            if early:
                self._schedule.stop_early()
            if constant_rate:
                optimiser.moments.zero_()
            if not (self._recipe.design.original or self._recipe.keeps_reconstructor):
                optimiser.view(reconstructor.table.weight).copy_(
                    optimiser.view(self._model.embedding.table)
                )
        optimiser.show(optimiser.weights)

    def _update(self, portion: Portion) -> None:
        """One step, on a batch that is divided among all the team's workers."""
        recipe, progress, sitting, team = (
            self._recipe,
            self._progress,
            self._sitting,
            self._sitting.team,
        )
        started, (pairs, rows, *_) = time.perf_counter(), portion
        weight = recipe.reconstruction_weight if progress.stages else 0.0
        parameters = self._optimiser.parameters[: None if weight else self._optimiser.translating]
        agreement = recipe.agreement if progress.epochs >= recipe.full_dropout_at else 0
        targets = Targets(recipe.smoothing, float(agreement))
        rates, pieces = recipe.rates(progress.epochs), int(pairs.target.lengths[rows].sum())
        count = len(rows) if recipe.batch_sentences else pieces

        def differentiate(numbered: tuple[int, Places]) -> tuple[float, Tensor]:
            dropout = Dropout(rates, f"{self._seed} {progress.updates} {numbered[0]}")
            batch = pairs.batch(numbered[1], sitting.hardware.device)
            loss = self._model.loss(*batch, Objective(weight, targets, dropout))
            gradients = torch.autograd.grad(loss / count, parameters, materialize_grads=True)
            return float(loss.detach()), torch.cat([each.flatten() for each in gradients])

        shards = list(enumerate(divide(rows, pairs.sizes(rows), team.size * sitting.workers)))
        results = list(sitting.pool.map(differentiate, shards[team.rank :: team.size]))
        gradients = [gradient for _, gradient in results] or [
            torch.cat([0 * each.data.flatten() for each in parameters])
        ]
        for gradient in gradients[1:]:
            gradients[0] += gradient
        self._optimiser.step(
            team.add_up(gradients[0].float()), self._schedule.paces(), sitting.pool
        )

        seconds = self._earlier + sitting.clock()
        totals = torch.tensor(
            [sum(loss for loss, _ in results), seconds * team.leads], dtype=torch.float64
        )
        loss, progress.seconds = team.add_up(totals).tolist()
        self._losses.append(loss / pieces)
        progress.place, progress.epochs = portion.following, portion.epochs
        progress.updates += 1
        progress.target_pieces += pieces
        progress.busy_seconds += time.perf_counter() - started

    def _validate(self) -> None:
        """Measure the weights and their running average, and keep the better if it is a gain."""
        progress, sitting, optimiser = self._progress, self._sitting, self._optimiser
        stage = len(progress.stages) + 1
        earlier = [each for each in progress.curve if each.stage == stage]
        self._average.lerp_(optimiser.weights, _AVERAGING if earlier else 1)
        if not len(sitting.dev):
            self._kept.copy_(optimiser.weights)
            return
        trusted = len(sitting.dev) >= _LEAST_DEV
        candidates = [optimiser.weights, self._average][: 1 + (trusted and bool(earlier))]
        text = json.dumps(asdict(self._measure(candidates, stage))) if sitting.team.leads else ""
        point = Validation(**json.loads(sitting.team.share(text.encode())))
        optimiser.show(optimiser.weights)
        # Perplexity turns up well before BLEU turns down, so a gain in either counts.
        gains = all(
            self._loss(point.perplexity, point.reconstruction_perplexity)
            < self._loss(each.perplexity, each.reconstruction_perplexity)
            for each in earlier
        )
        if gains or not trusted or all(point.bleu > each.bleu for each in earlier):
            self._kept.copy_(candidates[point.averaged])
            progress.stale = 0
        else:
            progress.stale += 1
        progress.curve.append(point)
        log.info(f"epoch {progress.epochs:.1f}: {point}")

    def _measure(self, candidates: list[Tensor], stage: int) -> Validation:
        progress, dev, pool, found = self._progress, self._sitting.dev, self._sitting.pool, []
        for weights in candidates:
            self._optimiser.show(weights)
            found.append(validation.perplexities(self._model, dev, stage == 2, pool))
        best = min(range(len(found)), key=lambda n: self._loss(*found[n]))
        self._optimiser.show(candidates[best])
        bleu, back = validation.bleus(self._model, self._reader, dev, stage == 2, pool)
        when = stage, progress.updates, progress.epochs, progress.seconds
        return Validation(*when, bool(best), found[best][0], bleu, found[best][1], back)

    def _loss(self, translation: float, reconstruction: float | None) -> float:
        return math.log(translation) + self._recipe.reconstruction_weight * math.log(
            reconstruction or 1
        )

    def _keep_up(self, validated: bool) -> None:
        """Report and save, when they are due."""
        progress, sitting, now = self._progress, self._sitting, self._sitting.clock()
        if now > self._reported + _REPORT_SECONDS:
            minutes, seconds = divmod(round(self._schedule.seconds_left()), 60)
            log.info(
                f"stage {len(progress.stages) + 1}, {min(progress.share, 1):.0%} of the run: "
                f"epoch {progress.epochs:.1f}, loss {sum(self._losses) / len(self._losses):.2f}, "
                f"about {minutes} min {seconds} s left"
            )
            self._reported, self._losses = now, []
        if sitting.team.leads and (validated or now > self._save_due):
            sitting.save()
            self._save_due = now + max(_REPORT_SECONDS, (sitting.clock() - now) / _SAVING_SHARE)

    def _agreed(self, value: float) -> float:
        return float(self._sitting.team.share(repr(value).encode()))
