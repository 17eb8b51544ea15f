"""What stands between two tokens of the target language, as the corpus has it."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fidelign.core.spacing import is_unspaced
from fidelign.lexical.corpus import Text
from fidelign.phrase.tokens import KINDS
from fidelign.text.tokens import has_spaces

GAPS = "", " ", "\xa0", "\u202f"
_WORD, _IDEOGRAPH, _LITERAL = "a word", "an ideograph", "a literal"
_QUOTES = "\"'`*"  # the same mark opens and closes
_OPENING, _CLOSING = "([{“‘¿¡«„$#/", ".,;:!?)]}”’»%…/"


class Spacing:
    """Counts of each gap between two classes of token. A mark is a class, and so is a clitic."""

    def __init__(self, counts: dict[tuple[str, str], list[int]]) -> None:
        self.counts, self._chosen = counts, dict[tuple[str, str], str]()
        self._sides: list[dict[str, NDArray[np.float64]]] = [{}, {}]
        self._unspaced = (
            sum(counts.get((_IDEOGRAPH,) * 2, ())) > sum(counts.get((_WORD,) * 2, ())) / 9
        )
        for pair, own in counts.items():
            for name, other, side in zip(pair, pair[::-1], self._sides, strict=True):
                if other in (_WORD, _IDEOGRAPH, _LITERAL):
                    side[name] = side.get(name, np.zeros(len(GAPS))) + own

    @classmethod
    def learn(cls, text: Text, gaps: NDArray[np.uint8]) -> Self:
        """``gaps`` has the number of the one before each token."""
        own = list(map(_class, text.words))
        names = sorted({*own, *(_closing(mark) for mark in _QUOTES)})
        numbers = {name: n for n, name in enumerate(names)}
        words, starts = text.sentences()
        classes = np.array([numbers[name] for name in own])[words]
        for mark in {*_QUOTES} & {*own}:
            places = np.flatnonzero(classes == numbers[mark])
            firsts = np.searchsorted(places, starts[np.searchsorted(starts, places, "right") - 1])
            classes[places[(np.arange(len(places)) - firsts) % 2 == 1]] = numbers[_closing(mark)]
        later = np.ones(len(words), bool)
        later[starts[:-1]] = False
        keys = (np.roll(classes, 1) * len(names) + classes) * len(GAPS) + gaps
        counts: dict[tuple[str, str], list[int]] = {}
        for key, times in np.transpose(np.unique(keys[later], return_counts=True)).tolist():
            left, right = divmod(key // len(GAPS), len(names))
            counts.setdefault((names[left], names[right]), [0] * len(GAPS))[key % len(GAPS)] = times
        return cls(counts)

    def gaps(self, words: Iterable[str]) -> Iterator[str]:
        """The gap before each word of a sentence."""
        left, open_quotes = None, set[str]()
        for word in words:
            right = _class(word)
            if len(right) == 1 and right in _QUOTES:
                open_quotes ^= {right}
                right = right if right in open_quotes else _closing(right)
            if left and (left, right) not in self._chosen:
                self._chosen[left, right] = self._choose(left, right)
            yield self._chosen[left, right] if left else ""
            left = right

    def _choose(self, left: str, right: str) -> str:
        """The pair's own counts decide, and where they are few, each side's habit beside words."""
        usual = (
            left in _OPENING + _QUOTES or left.endswith("'") != (left == _closing("'")),
            right[0] in _CLOSING or right.startswith(("'", _closing(""))),
        )
        habits = []
        for name, side, is_tight in zip((left, right), self._sides, usual, strict=True):
            if name in (_WORD, _LITERAL) or (name == _IDEOGRAPH and not self._unspaced):
                continue
            is_tight = is_tight or name == _IDEOGRAPH or is_unspaced(name[0])
            counts = side.get(name, 0) + np.eye(len(GAPS))[0 if is_tight else 1] / 2
            habits.append(counts / counts.sum())
        prior = min(habits, key=lambda shares: shares[1], default=np.eye(len(GAPS))[1])
        counts = 2 * prior + self.counts.get((left, right), 0)
        return "" if counts[0] > counts[1:].sum() else GAPS[1 + int(counts[1:].argmax())]


def _class(word: str) -> str:
    if word in KINDS:
        return _LITERAL
    if not any(map(str.isalnum, word)) or word[0] == "'" or word[-1] == "'":
        return word
    return _WORD if has_spaces(word) else _IDEOGRAPH


def _closing(mark: str) -> str:
    return f"closing {mark}"
