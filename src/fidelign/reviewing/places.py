"""Naming a segment by its text, and finding it again in a document that may have changed."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from zlib import crc32

from fidelign.core.decisions import Place


class Locator:
    """For one document's segments."""

    def __init__(self, segments: Sequence[str]) -> None:
        self._segments = segments

    def place(self, number: int) -> Place:
        """What finds this segment again."""
        text = self._segments[number]
        return Place(text, *self._neighbours(number), number, len(self._numbers[text]) > 1)

    def find(self, place: Place) -> int | None:
        """Of equal texts, the one with the same neighbours, and then the nearest."""
        numbers = self._numbers.get(place.text, ())
        if len(numbers) == 1 and not place.repeats:
            return numbers[0]

        def fit(number: int) -> tuple[int, int]:
            before, after = self._neighbours(number)
            shared = (before == place.before) + (after == place.after)
            return shared, -abs(number - place.number)

        best = max(numbers, key=fit, default=None)
        return best if best is not None and (fit(best)[0] or best == place.number) else None

    def nearest(self, text: str, number: int) -> int | None:
        """The segment with this text that is nearest to a number."""
        return min(self._numbers.get(text, ()), key=lambda n: abs(n - number), default=None)

    def _neighbours(self, number: int) -> tuple[int, int]:
        before, after = (
            crc32(self._segments[n].encode(errors="replace")) if 0 <= n < len(self._segments) else 0
            for n in (number - 1, number + 1)
        )
        return before, after

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, text in enumerate(self._segments):
            found[text].append(number)
        return dict(found)
