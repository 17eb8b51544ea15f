"""A language model that takes text."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from fidelign.core.compilation import announce_compilation
from fidelign.core.errors import InputError, OptionError
from fidelign.core.files import Outputs, PathLike, check_writable
from fidelign.formats.plain import lines_of, read_blocks
from fidelign.ngrams.arpa.reading import read_arpa
from fidelign.ngrams.arpa.writing import write_arpa
from fidelign.ngrams.automaton import NO_CONTEXT, Automaton, Totals
from fidelign.ngrams.estimation import estimate
from fidelign.ngrams.grams import (
    END,
    FIRST_WORD,
    IMPOSSIBLE,
    MOST,
    START,
    UNKNOWN,
    Grams,
    Ids,
    Places,
)
from fidelign.ngrams.vocabulary import Vocabulary
from fidelign.options.lm import LmOptions, Smoothing

Lines = PathLike | Iterable[str]  # a file with a sentence on each line, or the sentences

_BATCH = 10_000  # lines
_SETTINGS = "tokenize", "lowercase", "unsmoothed"


@dataclass(frozen=True)
class TextScores:
    """Each line's log10 probability. Its end counts as one of the ``tokens``, as in KenLM."""

    lines: Totals
    tokens: int
    unknown: int
    unknown_score: float  # the unknown words' part in the sum of the lines

    @classmethod
    def of(cls, automaton: Automaton, ids: Ids, starts: Places) -> Self:
        """Of sentences that each lie between START and END."""
        states = np.full(len(starts) - 1, automaton.start, np.int32)
        scores, _, lost = automaton.extend(states, ids, starts[:-1] + 1, starts[1:])
        unknown = int(np.count_nonzero(ids == UNKNOWN))
        return cls(scores, len(ids) - len(states), unknown, float(lost.sum()))

    @property
    def perplexity(self) -> float:
        return _perplexity(float(self.lines.sum()), self.tokens)

    @property
    def known_perplexity(self) -> float:
        """With the unknown words left out."""
        return _perplexity(float(self.lines.sum()) - self.unknown_score, self.tokens - self.unknown)

    def __str__(self) -> str:
        return (
            f"{len(self.lines):,} lines, {self.tokens:,} tokens, {self.unknown:,} unknown; "
            f"perplexity {self.perplexity:.6g}, or {self.known_perplexity:.6g} without those"
        )


class LanguageModel:
    """An n-gram model. Make one with ``train`` or ``load``.

    >>> model = LanguageModel.train(["John has eyes", "John is here"], order=2, smoothing="none")
    >>> round(model.prob("has", given="John"), 6), model.score(["John is here"]).lines.round(3)
    (0.5, array([-0.301]))

    A decoder numbers its words with ``vocabulary`` and scores them with ``automaton``.
    """

    def __init__(
        self, grams: Grams, vocabulary: Vocabulary, settings: Sequence[str], inputs: Sequence[Path]
    ) -> None:
        self.grams, self.vocabulary = grams, vocabulary
        self._settings, self._inputs, self._guessed = settings, inputs, list[int]()

    @classmethod
    def train(
        cls,
        text: Lines,
        *,
        order: int = LmOptions.order,
        smoothing: Smoothing = LmOptions.smoothing,
        tokenize: bool = LmOptions.tokenize,
        lowercase: bool = LmOptions.lowercase,
    ) -> Self:
        """Learn from a file, or from a list of sentences. See ``LmOptions``."""
        LmOptions(order=order, smoothing=smoothing)
        chosen = tokenize, lowercase, smoothing == "none"
        settings = [name for name, is_on in zip(_SETTINGS, chosen, strict=True) if is_on]
        inputs = [Path(text)] if isinstance(text, str | os.PathLike) else []
        name = inputs[0] if inputs else "the text"
        with announce_compilation():
            vocabulary = Vocabulary()
            parts = [vocabulary.sentences(each, True)[0] for each in _blocks(text, settings)]
            if len(vocabulary) == FIRST_WORD:
                raise InputError(f"{name} has no words to learn from")
            if sum(map(len, parts)) * order > MOST:
                raise InputError(f"{name} is too large. Use a part of it, or a lower order")
            ids = np.concatenate(parts)
            del parts
            grams, guessed = estimate(ids, len(vocabulary), order, smoothing != "none")
        model = cls(grams, vocabulary, settings, inputs)
        model._guessed = guessed
        return model

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read an ARPA file, gzipped or not."""
        with announce_compilation():
            grams, vocabulary, settings = read_arpa(Path(path))
        if strange := [each for each in settings if each not in _SETTINGS]:
            raise InputError(f"{path} has the unknown setting {strange[0]}. Upgrade Fidelign")
        model = cls(grams, vocabulary, settings, [Path(path)])
        _ = model.automaton  # which scores the contexts that the file lacks
        return model

    @property
    def order(self) -> int:
        return self.grams.order

    @cached_property
    def automaton(self) -> Automaton:
        with announce_compilation():
            return Automaton(self.grams)

    def save(self, output: PathLike | None = None) -> None:
        """Write ARPA, gzipped if the name ends in .gz. By default, to standard output."""
        path = Path(output) if output else None
        check_writable([path] if path else [], self._inputs)
        with announce_compilation(), Outputs() as outputs, outputs.text(path) as stream:
            stream.flush()
            write_arpa(self.grams, self.vocabulary, self._settings, stream.buffer)

    def score(self, text: Lines) -> TextScores:
        """Score each line of a file, or each sentence of a list, from its start to its end."""
        parts = [
            TextScores.of(self.automaton, *self.vocabulary.sentences(block))
            for block in _blocks(text, self._settings)
        ]
        return TextScores(
            np.concatenate([np.zeros(0), *(part.lines for part in parts)]),
            sum(part.tokens for part in parts),
            sum(part.unknown for part in parts),
            sum(part.unknown_score for part in parts),
        )

    def prob(self, phrase: str, given: str = "") -> float:
        """The probability of a word or a phrase, after the ``given`` words if there are any.

        <s> and </s> stand for the ends of a sentence. An unsmoothed model gives a word with nothing
        before it its share of the words, among which the sentences' ends do not count.
        """
        before, ids = len(self._numbers(given)), self._numbers(f"{given} {phrase}")
        if len(ids) == before:
            raise OptionError("a phrase needs at least one word")
        count = len(ids) + 1
        states, firsts = np.full(count, NO_CONTEXT, np.int32), np.zeros(count, np.int64)
        steps = np.diff(self.automaton.extend(states, ids, firsts, np.arange(count)).scores)
        if ids[0] == START:
            steps[0] = 0
        elif "unsmoothed" in self._settings and ids[0] != END:
            steps[0] -= math.log10(1 - 10 ** float(self.grams.scores[END]))
        return 0.0 if steps[before:].min() < IMPOSSIBLE / 2 else float(10 ** steps[before:].sum())

    def __str__(self) -> str:
        sizes = enumerate(np.diff(self.grams.bounds).tolist(), 1)
        orders = ", ".join(map(str, self._guessed))
        note = f"; fixed discounts for order {orders}, whose counts give none" * bool(orders)
        return ", ".join(f"{size:,} {order}-grams" for order, size in sizes) + note

    def _numbers(self, text: str) -> Ids:
        prepared = _prepared(text.replace("\n", " ") + "\n", self._settings)
        return self.vocabulary.words(b"".join(word + b" " for word in prepared.split()))


def _blocks(text: Lines, settings: Sequence[str]) -> Iterator[bytes]:
    """Many lines at a time, as the model sees them, each with its newline."""
    if isinstance(text, str | os.PathLike):
        for block in read_blocks(Path(text), live=True):
            yield _prepared(block if block.endswith("\n") else block + "\n", settings)
        return
    lines = iter(text)
    while batch := list(islice(lines, _BATCH)):
        if "\n" in "".join(batch):
            batch = [line.replace("\n", " ") for line in batch]
        yield _prepared("\n".join([*batch, ""]), settings)


def _prepared(block: str, settings: Sequence[str]) -> bytes:
    if "tokenize" in settings:
        from fidelign.text.tokens import tokenise

        block = "".join(" ".join(tokenise(line)) + "\n" for line in lines_of(block))
        for mark in "< s >", "< / s >", "< unk >":
            block = block.replace(mark, mark.replace(" ", ""))
    return (block.lower() if "lowercase" in settings else block).encode(errors="replace")


def _perplexity(score: float, tokens: int) -> float:
    if not tokens:
        return math.nan
    return math.inf if -score / tokens > 300 else float(10 ** (-score / tokens))
