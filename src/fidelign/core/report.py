"""What a training run did."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    """One stage. The dev figures are perplexities per piece, when there are dev pairs."""

    updates: int
    epochs: float
    seconds: float
    dev_perplexity: float | None
    dev_reconstruction_perplexity: float | None

    def __str__(self) -> str:
        text = f"{self.updates:,} updates, {self.epochs:.1f} epochs, {self.seconds:.0f} s"
        if self.dev_perplexity:
            text += f"; dev perplexity {self.dev_perplexity:.2f}"
        if self.dev_reconstruction_perplexity:
            text += f", of the reconstruction {self.dev_reconstruction_perplexity:.2f}"
        return text


@dataclass(frozen=True)
class TrainingReport:
    """The whole run. It is also kept in the model folder."""

    pairs: int
    dev_pairs: int
    reconstruction_weight: float
    seed: int
    hardware: str
    translation_stage: Stage
    reconstruction_stage: Stage
