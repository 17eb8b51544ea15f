"""Raw text to subword pieces and back, with SentencePiece."""

import io
import math
import random
from collections.abc import Sequence

import sentencepiece

PAD, UNKNOWN, END = 0, 1, 2
_BYTE_PIECES = 256
_ROUND = 64  # the output layer is a third faster when its size is a multiple of this


class Subwords:
    """One language's pieces. Characters that it has never seen are spelt in bytes."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=serialized)

    @classmethod
    def learn(cls, texts: Sequence[str], merges: int, most_characters: int) -> "Subwords":
        """Learn about ``merges`` BPE merges from a sample of at most about ``most_characters``."""
        share = min(1.0, most_characters / sum(map(len, texts)))
        sample = [_tidy(t) for t in random.Random(0).sample(texts, math.ceil(share * len(texts)))]
        # The trainer silently skips long sentences, so it gets them in slices.
        sample = [text[at : at + 1000] for text in sample for at in range(0, len(text), 1000)]
        size = END + 1 + _BYTE_PIECES + len(set().union(*sample)) + merges
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sample),
            model_writer=model,
            model_type="bpe",
            vocab_size=-(-size // _ROUND) * _ROUND,
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",  # NFKC would rewrite "…", "²" and CJK commas
            pad_id=PAD,
            unk_id=UNKNOWN,
            eos_id=END,
            bos_id=-1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def encode(self, text: str) -> list[int]:
        """The text's pieces, then END."""
        return [*self._processor.encode(_tidy(text)), END]

    def decode(self, pieces: Sequence[int]) -> str:
        """The text that the pieces spell, on one line."""
        return _tidy(self._processor.decode(list(pieces)))


def _tidy(text: str) -> str:
    return " ".join(text.split())
