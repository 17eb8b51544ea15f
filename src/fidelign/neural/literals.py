"""Literals: the numbers, addresses and unseen characters that a translation must copy exactly.

The network sees a slot in each one's place. It learns to carry slots across from the literals that
training pairs share, and from pairs in which a slot is put for practice.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import NamedTuple

from fidelign.core.spacing import UNSPACED, join
from fidelign.neural.vocabulary import SLOTS, SPACE
from fidelign.text.literals import LITERAL

_MAY_HOLD_ONE = re.compile(r"[0-9@]|[.:]\S")
_TOKEN = re.compile(rf"[^\W{UNSPACED}]+|\S")
_SLOT = re.compile(f"[{SLOTS}]")
_ENDINGS = ".!?。！？"
_PLAIN = {"'": "‘’‚‹›", '"': "“”„«»", "-": "‐‑–—"}  # marks that are read as their plain forms
_LEAST_SIGHTINGS = 5  # of a symbol, for the network to be trusted with it. A letter needs one


class Masked(NamedTuple):
    """A text with slots, and the literal for each slot in it, in order."""

    text: str
    literals: list[str]

    @property
    def has_words(self) -> bool:
        """Whether anything is left to translate."""
        return any(map(str.isalnum, self.text))

    def fill(self, pieces: list[str]) -> list[str]:
        """Pieces of this text or of its translation, with the literals in their slots."""
        waiting: dict[str, list[str]] = {slot: [] for slot in SLOTS}
        for slot, literal in zip(_SLOT.findall(self.text), self.literals, strict=True):
            waiting[slot].append(literal)
        return [(waiting[each] or [""]).pop(0) if each in waiting else each for each in pieces]

    def restore(self, translation: str) -> str:
        """Fill its slots. A surplus one goes, and a missing one is put at its share of the text."""
        waiting = list(zip(_SLOT.finditer(self.text), self.literals, strict=True))

        def fill(slot: re.Match[str]) -> str:
            own = next((each for each in waiting if each[0][0] == slot[0]), None)
            return waiting.pop(waiting.index(own))[1] if own else ""

        filled = _SLOT.sub(fill, _separated(translation))
        intact = not waiting and len(_SLOT.findall(translation)) == len(self.literals)
        body = filled if intact else filled.rstrip(_ENDINGS + " ")
        parts, length = body.split(), len(self.text.rstrip(_ENDINGS))
        for slot, literal in waiting:
            parts.insert(round(len(parts) * slot.start() / max(length - 1, 1)), literal)
        return " ".join(parts) + tidy(filled[len(body) :])

    def origins(self) -> list[int]:
        """For each place in the text, and its end, the place in the text before masking."""
        literals, places = iter(self.literals), [0]
        for character in self.text:
            places.append(places[-1] + (len(next(literals)) if character in SLOTS else 1))
        return places


class Masker:
    """Finds the literals of a source language, given the characters that the network knows."""

    def __init__(self, alphabet: str) -> None:
        self.alphabet = alphabet
        self._unseen = re.compile(f"[^ 0-9{re.escape(alphabet)}]")
        self._folding = {
            ord(mark): plain
            for plain, marks in _PLAIN.items()
            for mark in marks
            if plain in alphabet and mark not in alphabet
        }

    @classmethod
    def learn(cls, texts: Iterable[str], known: str = "") -> "Masker":
        """From training text, and what was known before it."""
        counts = Counter("".join(texts))
        seen = {
            each for each, count in counts.items() if each.isalpha() or count >= _LEAST_SIGHTINGS
        }
        return cls("".join(sorted({*seen, *known, *".,?!"} - {*SLOTS, SPACE})))

    def mask(self, text: str) -> Masked:
        """Put a slot for every literal."""
        return _slotted(
            text.translate(self._folding), [(a, b, text[a:b]) for a, b in self._spans(text)], 0
        )

    def mask_pair(self, source: str, target: str, first_slot: int = 0) -> tuple[Masked, Masked]:
        """Put slots for the literals that both sides have."""
        shared: list[tuple[int, int, str]] = []
        answers: list[tuple[int, int, str]] = []
        rest = target
        for start, end in self._spans(source):
            literal = source[start:end]
            if (at := _find(literal, rest)) >= 0:
                shared.append((start, end, literal))
                answers.append((at, at + len(literal), literal))
                rest = rest[:at] + " " * len(literal) + rest[at + len(literal) :]
        source = source.translate(self._folding) if self._folding else source
        return _slotted(source, shared, first_slot), _slotted(target, answers, first_slot)

    def _spans(self, text: str) -> list[tuple[int, int]]:
        spans = (
            [each.span() for each in LITERAL.finditer(text)] if _MAY_HOLD_ONE.search(text) else []
        )
        if not self._unseen.search(text):
            return spans
        merged: list[tuple[int, int]] = []
        for start, end in sorted([*spans, *self._unseen_runs(text.translate(self._folding))]):
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return merged

    def _unseen_runs(self, text: str) -> Iterator[tuple[int, int]]:
        """Each word with an unseen character, from the end of the last word if that had one too."""
        last = None
        for token in _TOKEN.finditer(text):
            if self._unseen.search(token[0]):
                yield token.start() if last is None else last, token.end()
                last = token.end()
            else:
                last = None


def tidy(text: str) -> str:
    """On one line, with single spaces."""
    return " ".join(text.split())


def for_practice(source: str, target: str, chance: random.Random) -> tuple[str, str]:
    """The pair with a slot for a word that both sides have, or else with one added at an end."""
    slot, theirs = chance.choice(SLOTS), {each[0].lower(): each for each in _TOKEN.finditer(target)}
    if _SLOT.search(source):
        return source, target
    if shared := [
        each for each in _TOKEN.finditer(source) if len(each[0]) > 2 and each[0].lower() in theirs
    ]:
        own = chance.choice(shared)
        other = theirs[own[0].lower()]
        return source[: own.start()] + slot + source[own.end() :], target[
            : other.start()
        ] + slot + target[other.end() :]
    where = chance.randrange(3)

    def added(text: str) -> str:
        body = text.rstrip(_ENDINGS) if where == 2 else text
        return join([slot, text]) if not where else join([body, slot]) + text[len(body) :]

    return added(source), added(target)


def _slotted(text: str, spans: list[tuple[int, int, str]], first_slot: int) -> Masked:
    """Spans take the slots in turn. A slot character that is left in the text becomes U+FFFD."""
    parts, literals, reached = list[str](), [], 0
    text = _SLOT.sub("\ufffd", text)
    for (start, end, literal), slot in sorted(
        zip(spans, cycle(SLOTS[first_slot:] + SLOTS[:first_slot]))
    ):
        parts += text[reached:start], slot
        literals.append(literal)
        reached = end
    return Masked("".join([*parts, text[reached:]]), literals)


def _find(literal: str, text: str) -> int:
    """Where the text has the literal, other than inside a longer number."""
    at = -1
    while (at := text.find(literal, at + 1)) >= 0:
        before, after = text[max(at - 2, 0) : at], text[at + len(literal) :][:2]
        if not (before.rstrip(".,")[-1:].isdigit() or after.lstrip(".,")[:1].isdigit()):
            break
    return at


def _separated(translation: str) -> str:
    """With a space between a slot and any digit or slot beside it, which would change a number."""
    return re.sub(f"(?<=[0-9{SLOTS}])(?=[{SLOTS}])|(?<=[{SLOTS}])(?=[0-9])", " ", translation)
