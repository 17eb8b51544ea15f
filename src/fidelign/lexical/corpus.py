"""A corpus as flat arrays of token numbers, which all the stages on words share."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from fidelign.lexical.ragged import Ids, Places, Ragged
from fidelign.text.tokens import tokenise


@dataclass(frozen=True)
class Text:
    """One language. A form is a token as it is written, and a word is one in lower case."""

    written: Ragged  # each sentence's forms
    forms: list[str]
    word_of: Ids  # for each form
    words: list[str]

    def __len__(self) -> int:
        return len(self.written.starts) - 1

    def sentences(self) -> Ragged:
        """Each sentence's words."""
        return Ragged(self.word_of[self.written.values], self.written.starts)

    def tokens(self, sentence: int) -> list[str]:
        """One sentence, as it is written."""
        values, starts = self.written
        return [self.forms[n] for n in values[starts[sentence] : starts[sentence + 1]].tolist()]

    def after(self, known: Sequence[str]) -> "Text":
        """The same text, with these words numbered first, whether it has them or not."""
        numbers = defaultdict(count(len(known)).__next__, zip(known, count(), strict=False))
        new = np.array([numbers[word] for word in self.words], np.int32)
        return Text(self.written, self.forms, new[self.word_of], list(numbers))

    def counts(self) -> Places:
        """How often each word occurs."""
        forms = np.bincount(self.written.values, minlength=len(self.forms))
        return np.bincount(self.word_of, forms, len(self.words)).astype(np.int64)


class TextBuilder:
    """Numbers the tokens of one sentence after another."""

    def __init__(self, tokenized: bool) -> None:
        self._split: Callable[[str], list[str]] = _at_spaces if tokenized else tokenise
        self._numbers = defaultdict[str, int](count().__next__)
        self._values, self._starts = array("i"), array("q", [0])

    def add(self, sentence: str) -> None:
        """An empty sentence counts too."""
        self.add_tokens(self._split(sentence))

    def add_tokens(self, tokens: Iterable[str]) -> None:
        """A sentence that is already cut up."""
        self._values.extend(map(self._numbers.__getitem__, tokens))
        self._starts.append(len(self._values))

    def finish(self) -> Text:
        """The text so far."""
        numbers = defaultdict[str, int](count().__next__)
        word_of = np.array([numbers[fold(form)] for form in self._numbers], np.int32)
        written = Ragged(
            np.frombuffer(self._values, np.int32), np.frombuffer(self._starts, np.int64)
        )
        return Text(written, list(self._numbers), word_of, list(numbers))


def number_pairs(pairs: Iterable[Sequence[object]], tokenized: bool) -> tuple[Text, Text]:
    """Both sides of a stream of sentence pairs."""
    source, target = TextBuilder(tokenized), TextBuilder(tokenized)
    for pair in pairs:
        source.add(str(pair[0]))
        target.add(str(pair[1]))
    return source.finish(), target.finish()


def fold(form: str) -> str:
    """A form's word."""
    return (
        form.lower()
        if form.isascii()
        else unicodedata.normalize("NFC", form.lower().replace("’", "'"))
    )


def _at_spaces(sentence: str) -> list[str]:
    """Only plain spaces and tabs: a token may hold a no-break space."""
    if sentence.isascii():
        return sentence.split()
    return list(filter(None, sentence.replace("\t", " ").split(" ")))
