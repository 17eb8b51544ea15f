"""RNNSearch, the paper's baseline: a bidirectional GRU encoder and an attention decoder."""

from dataclasses import dataclass, replace

from torch import Tensor, nn

from fidelign.neural.decoder import Decoder, DecoderState
from fidelign.neural.dropout import NO_DROPOUT, Dropout
from fidelign.neural.network import Forced
from fidelign.neural.recurrent import Encoder
from fidelign.neural.subwords import PAD
from fidelign.neural.vocabulary import Embedding, Softmax, shifted


@dataclass(frozen=True)
class Shape:
    """The sizes that fix a model's weights."""

    source_pieces: int
    target_pieces: int
    embedding: int
    encoder: int  # each direction
    decoder: int
    attention: int


class RNNSearch(nn.Module):
    """A ``Network``. Its softmax shares the target embeddings, which helps on small corpora."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.source_embedding = Embedding(shape.source_pieces, shape.embedding)
        self.target_embedding = Embedding(shape.target_pieces, shape.embedding)
        self.encoder = Encoder(shape.embedding, shape.encoder)
        self.decoder = Decoder(shape.embedding, 2 * shape.encoder, shape.decoder, shape.attention)
        self.softmax = Softmax(self.target_embedding.table)

    def start(self, source: Tensor, dropout: Dropout = NO_DROPOUT) -> DecoderState:
        mask = source != PAD  # [B, J]
        annotations = self.encoder(dropout(self.source_embedding(source)), mask)  # [B, J, 2H]
        return self.decoder.start(annotations, mask, dropout)

    def step(self, state: DecoderState, previous: Tensor) -> tuple[Tensor, Tensor, DecoderState]:
        states, readout = self.decoder(state, self.target_embedding(previous[:, None]))
        return self.softmax(readout[:, 0]), states[:, 0], replace(state, hidden=states[:, 0])

    def force(self, source: Tensor, target: Tensor, dropout: Dropout = NO_DROPOUT) -> Forced:
        previous = dropout(self.target_embedding(shifted(target)))  # [B, I, E]
        states, readout = self.decoder(self.start(source, dropout), previous)
        return Forced(states, dropout(readout))
