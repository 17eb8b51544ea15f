"""SubRip (.srt) and WebVTT."""

import html
import re
from collections.abc import Iterator
from itertools import dropwhile

from fidelign.core.content import Content
from fidelign.core.errors import InputError
from fidelign.core.spacing import is_unspaced
from fidelign.formats.plain import decode
from fidelign.formats.readers.blocks import Blocks

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*(?:--?|—|–)>\s*{_TIME}")
_MARKUP = re.compile(
    r"<(/?)([biu])(?:\.[^<>]*)?>|<rt>[^<]*</rt>|</?(?:font|c|v|lang|ruby)\b[^<>]*>|<\d[\d:.]*>"
    r"|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_KINDS = {"b": "bold", "i": "italic", "u": "underline"}
_SPEAKER = re.compile(r"(?:<[^<>]*>)*\s*[-–—]\s*(?![-\d])|<v[ .]")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)\b")


def read_subtitles(data: bytes, name: str) -> Content:
    """A block for each cue, or for each speaker in it, in the order of their times."""
    blocks = Blocks()
    for number, times, lines in _cues(decode(data, name).splitlines()):
        place, still_open = f"line {number}, {_clock(times[0])}", list[str]()
        for previous, line in zip(["", *lines], lines, strict=False):
            if _SPEAKER.match(line):
                blocks.end("cue", place, times)
            elif not (is_unspaced(previous[-1:]) and is_unspaced(line[0])):
                blocks.add(" ")
            _add(line, blocks, still_open)
        for _ in still_open:
            blocks.close()
        blocks.end("cue", place, times)
    if not blocks.found:
        raise InputError(f"{name} has no cues, such as 00:00:01,000 --> 00:00:02,500 and a text")
    return Content(sorted(blocks.found, key=lambda block: (block.times or (0,))[0]))


def _cues(lines: list[str]) -> Iterator[tuple[int, tuple[float, float], list[str]]]:
    timings = [(at, found) for at, line in enumerate(lines) if (found := _TIMING.match(line))]
    is_vtt = "".join(lines).lstrip().startswith("WEBVTT")
    ends = [at for at, _ in timings[1:]]
    for (at, found), end in zip(timings, [*ends, len(lines)], strict=False):
        own = [line.strip() for line in lines[at + 1 : end]]
        if is_vtt:
            own = list(dropwhile(lambda line: not line, own))
            note = next((n for n, line in enumerate(own) if _NOT_A_CUE.match(line)), 0)
            own = own[: note if note and not own[note - 1] else None]
        # The next cue's number or name stands last.
        while end < len(lines) and own and not own[-1] and not is_vtt:
            own.pop()
        if end < len(lines) and own and (own[-2:-1] == [""] if is_vtt else own[-1].isdigit()):
            own.pop()
        times = _seconds(*found.groups()[:4]), _seconds(*found.groups()[4:])
        yield at + 1, times, list(filter(None, own))


def _add(line: str, blocks: Blocks, still_open: list[str]) -> None:
    done = 0
    for found in _MARKUP.finditer(line):
        blocks.add(html.unescape(line[done : found.start()]))
        done, letter = found.end(), (found[2] or "").lower()
        if letter and not found[1] and letter not in still_open:
            blocks.open(_KINDS[letter], f"<{letter}>", f"</{letter}>")
            still_open.append(letter)
        while found[1] and letter in still_open:
            blocks.close()
            still_open.pop()
    blocks.add(html.unescape(line[done:]))


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")


def _clock(seconds: float) -> str:
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}"
