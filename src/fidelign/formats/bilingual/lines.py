"""Two files in which line n of one translates line n of the other."""

import shlex
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import TextIO

from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import InputError
from fidelign.formats.plain import one_line, stream_lines


def stream_in_parallel(*paths: Path, cure: str = "") -> Iterator[tuple[str, ...]]:
    """Line n of each file. Only blank lines at the end may make one file longer than another."""
    rows, length = zip_longest(*map(stream_lines, paths)), 0
    for row in rows:
        if None not in row:
            length += 1
            yield row
            continue
        lengths, longer = [length] * len(paths), None
        for rest in chain([row], rows):
            for n, line in enumerate(rest):
                lengths[n] += line is not None
                longer = n if line and line.strip() else longer
        if longer is not None:
            first, second = sorted((longer, row.index(None)))
            raise InputError(
                f"{paths[first]} has {lengths[first]:,} lines and {paths[second]} has "
                f"{lengths[second]:,}, so they are not line-parallel{cure}"
            )


def read_in_parallel(*paths: Path) -> list[list[str]]:
    """The same, as each file's lines."""
    return [list(lines) for lines in zip(*stream_in_parallel(*paths), strict=True)]


def read_parallel(source: Path, target: Path, languages: Languages | None = None) -> Corpus:
    """A pair for each line, blank or not."""
    cure = f". To align them, run: fidelign align {shlex.join(map(str, (source, target)))} --lines"
    rows = stream_in_parallel(source, target, cure=cure)
    return Corpus.of_pairs(
        (SentencePair(one.strip(), other.strip()) for one, other in rows), languages
    )


def write_parallel(corpus: Corpus, source: TextIO, target: TextIO) -> None:
    """Write a line to each stream for each pair."""
    for pair in corpus.pairs:
        source.write(one_line(pair.source) + "\n")
        target.write(one_line(pair.target) + "\n")


def parallel_paths(stem: Path, languages: Languages) -> tuple[Path, Path]:
    """``corpus`` gives corpus.de and corpus.fr; ``corpus.gz`` gives corpus.de.gz and so on."""
    source, target = ("src", "tgt") if languages[0].lower() == languages[1].lower() else languages
    name, ending = (stem.stem, ".gz") if stem.suffix.lower() == ".gz" else (stem.name, "")
    return stem.parent / f"{name}.{source}{ending}", stem.parent / f"{name}.{target}{ending}"
