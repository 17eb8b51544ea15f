"""The encoder-decoder-reconstructor: a translation network, and R(source | decoder states)."""

from torch import Tensor, nn

from fidelign.neural.decoder import Decoder
from fidelign.neural.dropout import NO_DROPOUT, Dropout
from fidelign.neural.rnnsearch import RNNSearch, Shape
from fidelign.neural.subwords import PAD
from fidelign.neural.vocabulary import Embedding, Softmax, shifted


class Reconstructor(nn.Module):
    """Equations 4 to 6: a decoder of the source, with inverse attention over the target's states.

    Its attention, units and softmax are its own. It is handed the encoder's source embeddings.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.decoder = Decoder(shape.embedding, shape.decoder, 2 * shape.encoder, shape.attention)
        self.softmax = Softmax(Embedding(shape.source_pieces, shape.embedding).table)

    def forward(self, previous: Tensor, states: Tensor, mask: Tensor, dropout: Dropout) -> Tensor:
        """Readouts [B, J, E], from source embeddings [B, J, E] and decoder states [B, I, H]."""
        _, readout = self.decoder(self.decoder.start(states, mask, dropout), dropout(previous))
        return dropout(readout)


class Model(nn.Module):
    """Both parts, with the scores and the objective that join them."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.network = RNNSearch(shape)
        self.reconstructor = Reconstructor(shape)

    def start_reconstructor(self) -> None:
        """Start its softmax from the learnt source embeddings. The two part ways from here."""
        self.reconstructor.softmax.table.data.copy_(self.network.source_embedding.table)

    def log_r(self, source: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """log R [B] of the source [B, J], given decoder states [B, I, H] and their mask."""
        readout = self._reconstruct(source, states, mask, NO_DROPOUT)
        return self.reconstructor.softmax.log_probability(readout, source)

    def scores(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """log P [B] and log R [B] of given translations."""
        states, readout = self.network.force(source, target)
        log_p = self.network.softmax.log_probability(readout, target)
        return log_p, self.log_r(source, states, target != PAD)

    def loss(
        self, source: Tensor, target: Tensor, weight: float, dropout: Dropout, smoothing: float
    ) -> Tensor:
        """Equation 7, negated: -(log P + weight * log R), summed over the batch."""
        states, readout = self.network.force(source, target, dropout)
        loss = self.network.softmax.loss(readout, target, smoothing)
        if weight:
            readout = self._reconstruct(source, states, target != PAD, dropout)
            loss = loss + weight * self.reconstructor.softmax.loss(readout, source, smoothing)
        return loss

    def _reconstruct(
        self, source: Tensor, states: Tensor, mask: Tensor, dropout: Dropout
    ) -> Tensor:
        previous = self.network.source_embedding(shifted(source))
        readout: Tensor = self.reconstructor(previous, states, mask, dropout)
        return readout
