"""The training settings that users need not choose. They were set on Multi30k's dev split."""

import math

from fidelign.neural.rnnsearch import Shape

LONGEST = 250  # pieces a side: longer pairs are not trained on
SMOOTHING = 0.1  # of the labels
WEIGHT_DECAY = 0.1
LEARNING_RATE = 4e-3
TABLE_LEARNING_RATE = 8e-3  # a piece's vector is seen rarely, and needs longer steps
WARM_UP = 50  # updates
FIRST_STAGE = 0.75  # of the budget
SHARDS = 2  # batches to an update, computed side by side


def merges(characters: int) -> int:
    """BPE merges for a language with this much text. Each piece should be seen often."""
    return min(round(2.2 * math.sqrt(characters)), 8000)


def shape(source_pieces: int, target_pieces: int) -> Shape:
    """A network small enough to train on a CPU in minutes."""
    return Shape(
        source_pieces, target_pieces, embedding=256, encoder=128, decoder=256, attention=128
    )


def batch_tokens(corpus_tokens: int, minutes: float, gpu: bool) -> int:
    """Larger batches run faster, but a short run or a small corpus needs many updates more."""
    wanted = min(400 * minutes**0.3, 1500) * (4 if gpu else 1)
    return round(max(min(wanted, corpus_tokens / 8), 150))


def most_updates(corpus_tokens: int, batch_tokens: int) -> int:
    """Where training ends even with time to spare: 60 epochs, or more of a tiny corpus."""
    return max(60 * corpus_tokens // (SHARDS * batch_tokens), 500)


def dropout(epochs: float) -> float:
    """Text seen once cannot have been learnt by heart, so dropout grows with the epochs."""
    return min(0.1 + 0.06 * math.log2(1 + epochs), 0.35)
