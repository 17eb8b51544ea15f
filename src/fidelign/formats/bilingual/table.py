"""The formats that hold a whole corpus in one file, by name and by file ending."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

from fidelign.core.corpus import Corpus, Languages
from fidelign.core.errors import OptionError
from fidelign.core.files import Outputs
from fidelign.formats.bilingual.lines import parallel_paths, read_parallel, write_parallel
from fidelign.formats.bilingual.tmx import read_tmx, write_tmx
from fidelign.formats.bilingual.tsv import read_tsv, write_tsv


class Format(NamedTuple):
    """How to read and write one format."""

    read: Callable[[Path, Languages | None], Corpus]
    write: Callable[[Corpus, TextIO], None]
    names_languages: bool


FORMATS = {
    "tsv": Format(read_tsv, write_tsv, names_languages=False),
    "tmx": Format(read_tmx, write_tmx, names_languages=True),
}
_START = 5000  # pairs


def ending(path: Path) -> str:
    """What a file's name says its format is: ``tmx`` for corpus.TMX and corpus.tmx.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def read_corpus(paths: Sequence[Path], languages: Languages | None = None) -> Corpus:
    """One bilingual file, which is TSV unless its name says otherwise, or two parallel files.

    The pairs are a stream. Its start is read at once, so that most faults show early.
    """
    if len(paths) == 2:
        corpus = read_parallel(paths[0], paths[1], languages)
    elif len(paths) == 1:
        corpus = FORMATS.get(ending(paths[0]), FORMATS["tsv"]).read(paths[0], languages)
    else:
        raise OptionError(f"a corpus is one file or two line-parallel files, not {len(paths)}")
    pairs = iter(corpus.pairs)
    return Corpus.of_pairs(chain(list(islice(pairs, _START)), pairs), corpus.languages)


def choose_format(output: Path | None, to: str | None = None) -> str:
    """The format to write: the one asked for, or else the one that the name shows, or else TSV."""
    named = ending(output) if output else ""
    if to is None and named in (
        "csv",
        "xlsx",
        "xlf",
        "xliff",
        "po",
        "json",
        "jsonl",
        "docx",
        "html",
    ):
        raise OptionError(f"cannot write .{named} files. Use .tsv or .tmx, or --to")
    if output is None and to == "lines":
        raise OptionError("--to lines writes several files here, so it needs -o")
    return to or (named if named in FORMATS else "tsv")


def needs_languages(format: str) -> bool:
    """Whether a corpus must know its languages to be written in this format."""
    return format == "lines" or FORMATS[format].names_languages


def output_paths(output: Path | None, format: str, languages: Languages | None) -> list[Path]:
    """The files that ``write_corpus`` makes."""
    if output and format == "lines":
        return list(parallel_paths(output, languages or ("src", "tgt")))
    return [output] if output else []


def write_corpus(corpus: Corpus, format: str, output: Path | None, outputs: Outputs) -> None:
    """Write to ``output``, or to standard output."""
    if format == "lines":
        first, second = output_paths(output, format, corpus.languages)
        with outputs.text(first) as source, outputs.text(second) as target:
            write_parallel(corpus, source, target)
    else:
        with outputs.text(output) as stream:
            FORMATS[format].write(corpus, stream)
