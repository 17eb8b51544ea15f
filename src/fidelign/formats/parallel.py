"""Two files in which line n of one translates line n of the other."""

import shlex
from pathlib import Path
from typing import TextIO

from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import InputError
from fidelign.formats.plain import one_line, read_lines


def read_in_parallel(*paths: Path, cure: str = "") -> list[list[str]]:
    """Each file's lines. Only blank lines at the end may make one file longer than another."""
    files = [read_lines(path) for path in paths]
    shortest = min(range(len(files)), key=lambda n: len(files[n]))
    length = len(files[shortest])
    for n, lines in enumerate(files):
        if any(line.strip() for line in lines[length:]):
            first, second = sorted((n, shortest))
            raise InputError(
                f"{paths[first]} has {len(files[first]):,} lines and {paths[second]} has "
                f"{len(files[second]):,}, so they are not line-parallel{cure}"
            )
    return [lines[:length] for lines in files]


def read_parallel(source: Path, target: Path, languages: Languages | None = None) -> Corpus:
    """A pair for each line, blank or not."""
    cure = f". To align them, run: fidelign align {shlex.join(map(str, (source, target)))} --lines"
    sides = read_in_parallel(source, target, cure=cure)
    pairs = zip(*(map(str.strip, side) for side in sides), strict=True)
    return Corpus([SentencePair(*pair) for pair in pairs], languages)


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
