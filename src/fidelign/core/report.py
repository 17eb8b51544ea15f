"""What a training run did."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Validation:
    """A point of the learning curves. Perplexities are per piece, and BLEU is case-insensitive."""

    stage: int
    updates: int
    epochs: float
    seconds: float
    averaged: bool  # whether the average of the checkpoints did better than the last, and was used
    perplexity: float
    bleu: float  # of greedy translations, on part of the dev pairs
    reconstruction_perplexity: float | None = None
    reconstruction_bleu: float | None = None  # of sources that are sampled from those translations

    def __str__(self) -> str:
        text = f"dev perplexity {self.perplexity:.2f}, BLEU {self.bleu:.1f}"
        if self.reconstruction_perplexity:
            text += (
                f"; reconstruction {self.reconstruction_perplexity:.2f}, "
                f"BLEU {self.reconstruction_bleu:.1f}"
            )
        return text + " (averaged)" * self.averaged


@dataclass(frozen=True)
class Stage:
    """One stage. Its seconds are those of its updates alone."""

    updates: int
    epochs: float
    target_pieces: int
    seconds: float
    stopped_early: bool

    def __str__(self) -> str:
        speed = self.target_pieces / max(self.seconds, 1e-9)
        text = f"{self.updates:,} updates, {self.epochs:.1f} epochs"
        return (
            f"{text}, {speed:,.0f} target pieces a second" + ", stopped early" * self.stopped_early
        )


@dataclass(frozen=True)
class TrainingReport:
    """The whole run. It is also kept in the model folder."""

    pairs: int
    dev_pairs: int
    reconstruction_weight: float
    seed: int
    hardware: str
    translation_stage: Stage
    reconstruction_stage: Stage | None
    curve: list[Validation]


@dataclass(frozen=True)
class PhraseReport:
    """The training of a phrase-based model. It is also kept in the model folder."""

    pairs: int
    dev_pairs: int  # any that were held out are among the pairs, and were put back after tuning
    dev_bleu: float  # case-insensitive
    phrase_pairs: int
    tuning_rounds: int
    seed: int

    def __str__(self) -> str:
        return (
            f"{self.phrase_pairs:,} phrase pairs; "
            f"BLEU {self.dev_bleu:.1f} on the {self.dev_pairs:,} dev pairs"
        )


@dataclass(frozen=True)
class LearningCurves:
    """A run's validations, in order."""

    curve: list[Validation]

    def __str__(self) -> str:
        return "\n".join(
            f"stage {each.stage}, epoch {each.epochs:.1f}: {each}" for each in self.curve
        )
