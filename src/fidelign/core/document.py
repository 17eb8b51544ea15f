"""A document as alignment sees it: segments in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fidelign.core.corpus import Segment
from fidelign.core.markup import Tags, join_tagged


@dataclass(frozen=True)
class Document:
    """Segments, usually sentences. Their places in the list are the numbers that beads use.

    A blank segment stands for a blank line. ``paragraph_ends`` holds the number of each segment
    that ends a paragraph. ``places`` and ``kinds`` are those of each segment's ``Block``; without
    them, each segment is a line. ``times`` are those of subtitles, in seconds.
    """

    name: str
    segments: list[str]
    paragraph_ends: frozenset[int] = frozenset()
    language: str | None = None
    places: Sequence[str] = ()
    kinds: Sequence[str] = ()
    tags: Mapping[int, Tags] = field(default_factory=dict)
    times: Sequence[tuple[float, float]] = ()

    def segment(self, numbers: Sequence[int]) -> Segment:
        """These segments as one, with their tags, their file and the place of the first."""
        place = self.places[numbers[0]] if self.places else f"line {numbers[0] + 1}"
        tags = self.tags.get(numbers[0], ())
        if len(numbers) == 1 and (not tags or tags[0].number == 1):
            return Segment(self.segments[numbers[0]], tags, self.name, place)
        text, tags = join_tagged((self.segments[n], self.tags.get(n, ())) for n in numbers)
        return Segment(text, tags, self.name, place)
