"""A document's words by match band: what translators quote prices from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fidelign.memory.pieces import Piece
from fidelign.text.tokens import has_spaces, tokenise

LOWEST = 50
_FUZZY = {95: "95-99%", 85: "85-94%", 75: "75-84%", LOWEST: "50-74%"}  # as in OmegaT and memoQ
BANDS = ("in context", "exact", "repetitions", *_FUZZY.values(), "no match")


class Count(NamedTuple):
    """Characters are counted without spaces."""

    segments: int = 0
    words: int = 0
    characters: int = 0


@dataclass
class Analysis:
    """A count for each of ``BANDS``. Each segment is in one."""

    bands: dict[str, Count] = field(default_factory=lambda: dict.fromkeys(BANDS, Count()))
    _seen: set[str] = field(default_factory=set, repr=False, compare=False)

    @property
    def total(self) -> Count:
        """Of all the bands."""
        return Count(*map(sum, zip(*self.bands.values(), strict=True)))

    def add(self, piece: Piece) -> None:
        """A segment that came before is a repetition, unless the memory has it."""
        if not (words := count_words(piece.text)):
            return
        score = piece.match.score if piece.match else 0
        if piece.match and score == 100:
            band: str = piece.match.kind
        elif piece.text in self._seen:
            band = "repetitions"
        else:
            band = next((name for low, name in _FUZZY.items() if score >= low), "no match")
        self._seen.add(piece.text)
        old, characters = self.bands[band], len("".join(piece.text.split()))
        self.bands[band] = Count(old.segments + 1, old.words + words, old.characters + characters)

    def as_dict(self) -> dict[str, dict[str, int]]:
        """Each band's counts, and the total's."""
        return {name: each._asdict() for name, each in (self.bands | {"total": self.total}).items()}

    def __str__(self) -> str:
        lines = [f"{'band':<12}{'segments':>10}{'words':>10}{'characters':>12}{'of words':>10}"]
        for name, (segments, words, characters) in (self.bands | {"total": self.total}).items():
            share = words / max(self.total.words, 1)
            lines.append(f"{name:<12}{segments:>10}{words:>10}{characters:>12}{share:>10.1%}")
        return "\n".join(lines)


def count_words(text: str) -> int:
    """What lies between spaces and has a letter or a digit. Other scripts are cut by dictionary.

    >>> count_words("L'eau bout à 100 °C !"), count_words("今天天气很好。")
    (5, 3)
    """
    words = (word for run in text.split() for word in ([run] if has_spaces(run) else tokenise(run)))
    return sum(any(map(str.isalnum, word)) for word in words)
