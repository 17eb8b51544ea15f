"""Inline formatting. It stands beside the text, so that every stage can work on plain strings."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from fidelign.core.spacing import join

Role = Literal["open", "close", "alone"]


class Tag(NamedTuple):
    """A code before the character ``at``.

    ``number`` ties an opening tag to its closing one, and to the same tag in the translation.
    ``kind`` is bold, italic, underline, strike, code, superscript, subscript, link, image,
    footnote or break, or anything that a file calls it, or empty. ``code`` is how the original
    file spells the tag, if that is known.
    """

    at: int
    role: Role
    number: int
    kind: str = ""
    code: str = ""


Tags = tuple[Tag, ...]


def share_out(tags: Tags, spans: Sequence[tuple[int, int]]) -> list[Tags]:
    """The tags of each stretch of a text. What is open across a cut is closed and opened again.

    >>> bold = Tag(2, "open", 1), Tag(8, "close", 1)
    >>> [[tag[:2] for tag in own] for own in share_out(bold, [(0, 4), (5, 9)])]
    [[(2, 'open'), (4, 'close')], [(0, 'open'), (3, 'close')]]
    """
    closers = {tag.number: tag for tag in tags if tag.role == "close"}
    waiting, still_open, shares = deque(tags), dict[int, Tag](), []
    for index, (start, end) in enumerate(spans):
        own = [tag._replace(at=0) for tag in still_open.values()]
        following = spans[index + 1][0] if index + 1 < len(spans) else None
        while waiting and (following is None or _precedes(waiting[0], end, following)):
            tag = waiting.popleft()
            own.append(tag._replace(at=min(max(tag.at, start), end) - start))
            if tag.role == "open" and tag.number in closers:
                still_open[tag.number] = tag
            elif tag.role == "close":
                still_open.pop(tag.number, None)
        own += [closers[number]._replace(at=end - start) for number in reversed(still_open)]
        shares.append(tuple(own))
    return shares


def _precedes(tag: Tag, end: int, following: int) -> bool:
    """Between two stretches, an opening tag goes with the second and any other with the first."""
    if tag.role == "open":
        return tag.at < end
    return tag.at <= (following if tag.role == "close" else end)


def join_tagged(pieces: Iterable[tuple[str, Tags]]) -> tuple[str, Tags]:
    """Join stretches of text, numbering their tags from 1. This undoes ``share_out``."""
    text, joined, count = "", list[Tag](), 0
    closed: dict[int, Tag] = {}  # by its number in the joined text, each of the last piece's tags
    for piece, tags in pieces:
        end, text = len(text), join([text, piece])
        numbers, rest = dict[int, int](), deque(tags)
        while rest and joined and joined[-1][:2] == (end, "close"):
            if closed.get(joined[-1].number) != rest[0] or rest[0].at:
                break
            numbers[rest.popleft().number] = joined.pop().number
        for tag in rest:
            if tag.number not in numbers:
                numbers[tag.number] = count = count + 1
            joined.append(
                tag._replace(at=tag.at + len(text) - len(piece), number=numbers[tag.number])
            )
        closed = {numbers[tag.number]: tag._replace(at=0) for tag in tags if tag.role == "open"}
    return text, tuple(joined)


def renumber(source: Tags, target: Tags) -> Tags:
    """The target's tags, with the numbers of the source's that they answer, or else with new ones.

    A tag answers the next one with the same code or, failing that, of the same kind.
    """
    if [tag[1:] for tag in source] == [tag[1:] for tag in target]:
        return target
    numbers: dict[int, int] = {}
    for fields in (slice(3, 5), slice(3, 4)):
        free, taken = defaultdict[object, deque[int]](deque), set(numbers.values())
        for tag in source:
            if tag.role != "close" and tag.number not in taken:
                free[tag.role, tag[fields]].append(tag.number)
        for tag in target:
            if tag.number not in numbers and (alike := free[tag.role, tag[fields]]):
                numbers[tag.number] = alike.popleft()
    last = max((tag.number for tag in source), default=0)
    for tag in target:
        if tag.number not in numbers:
            numbers[tag.number] = last = last + 1
    return tuple(tag._replace(number=numbers[tag.number]) for tag in target)
