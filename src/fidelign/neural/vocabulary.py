"""Text to numbered pieces and back: SentencePiece's subwords, or the paper's whole words.

The text is on one line, with single spaces.
"""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Protocol

import sentencepiece

from fidelign.text.words import word_spans

PAD, UNKNOWN, END, FIRST_SLOT = 0, 1, 2, 3
SLOTS = "\ufdd0\ufdd1\ufdd2\ufdd3"  # noncharacters that stand for literals, each a piece of its own
RESERVED = FIRST_SLOT + len(SLOTS)
SPACE = "▁"
_BYTE_PIECES = 256
_ROUND = 64  # the output layer is a third faster when its size is a multiple of this


class Vocabulary(Protocol):
    """One language's pieces."""

    serialized: bytes

    def __len__(self) -> int: ...

    def encode(self, texts: list[str], threads: int = 1) -> list[list[int]]:
        """Each text's pieces, then END."""

    def decode(self, pieces: Sequence[int]) -> str:
        """The text that the pieces spell."""

    def spell(self, pieces: Sequence[int]) -> list[str]:
        """Each piece as text."""

    def ends(self, text: str) -> list[int]:
        """For each of the text's pieces but END, how many characters it and those before cover."""


class Subwords:
    """BPE pieces. Characters that it has never seen are spelt in bytes."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=serialized)

    @classmethod
    def learn(cls, texts: Sequence[str], size: int) -> "Subwords":
        """About so many pieces, and at least the characters and the bytes."""
        # The trainer silently skips long sentences, so it gets them in slices.
        sample = [text[at : at + 1000] for text in texts for at in range(0, len(text), 1000)]
        size = max(size, RESERVED + _BYTE_PIECES + len(set().union(*sample)) + 1)
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sample),
            model_writer=model,
            model_type="bpe",
            vocab_size=-(-size // _ROUND) * _ROUND,
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",  # NFKC would rewrite "…", "²" and CJK commas
            user_defined_symbols=list(SLOTS),
            pad_id=PAD,
            unk_id=UNKNOWN,
            eos_id=END,
            bos_id=-1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def encode(self, texts: list[str], threads: int = 1) -> list[list[int]]:
        if len(texts) < 2:  # a list would start a thread
            return [self._processor.encode(text, add_eos=True) for text in texts]
        return list(self._processor.encode(texts, add_eos=True, num_threads=threads))

    def decode(self, pieces: Sequence[int]) -> str:
        return " ".join(self._processor.decode(list(pieces)).split())

    def spell(self, pieces: Sequence[int]) -> list[str]:
        return [self._processor.id_to_piece(piece) for piece in pieces]

    def ends(self, text: str) -> list[int]:
        pieces = self._processor.encode(text)
        sizes = (
            1 if self._processor.is_byte(piece) else len(spelt.replace(SPACE, " ").encode())
            for piece, spelt in zip(pieces, self.spell(pieces), strict=True)
        )
        characters = [0, *(n for n, each in enumerate(text, 1) for _ in each.encode())]
        return [characters[reached - 1] for reached in accumulate(sizes)]  # it adds a first space


class Words:
    """The commonest words, each with any space before it. Any other word is UNKNOWN."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._words = ["<pad>", "<unk>", "</s>", *SLOTS, *serialized.decode().split("\n")]
        self._numbers = {word: n for n, word in enumerate(self._words) if n >= FIRST_SLOT}

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "Words":
        """So many words, if the text has them."""
        counts = Counter(word for text in texts for word, _ in _words(text) if word not in SLOTS)
        counts[SPACE] = counts.total() + 1
        return cls("\n".join(word for word, _ in counts.most_common(size)).encode())

    def __len__(self) -> int:
        return len(self._words)

    def encode(self, texts: list[str], threads: int = 1) -> list[list[int]]:
        return [[*(self._numbers.get(w, UNKNOWN) for w, _ in _words(text)), END] for text in texts]

    def decode(self, pieces: Sequence[int]) -> str:
        words = self.spell([piece for piece in pieces if piece >= FIRST_SLOT])
        return " ".join("".join(words).replace(SPACE, " ").split())

    def spell(self, pieces: Sequence[int]) -> list[str]:
        return [self._words[piece] for piece in pieces]

    def ends(self, text: str) -> list[int]:
        return [end for _, end in _words(text)]


def rounded(pieces: int) -> int:
    """The rows of a table for so many pieces."""
    return -(-pieces // _ROUND) * _ROUND


def _words(text: str) -> Iterator[tuple[str, int]]:
    for start, end in word_spans(text):
        space = SPACE if not start or text[start - 1] == " " else ""
        if space and text[start:end] in SLOTS:
            yield SPACE, start
            space = ""
        yield space + text[start:end], end
