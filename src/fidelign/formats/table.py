"""The formats that hold a whole corpus in one file, by name and by file ending."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

from fidelign.core.corpus import Corpus, Languages
from fidelign.core.errors import OptionError
from fidelign.formats.parallel import read_parallel
from fidelign.formats.tmx import read_tmx, write_tmx
from fidelign.formats.tsv import read_tsv, write_tsv


class CorpusFormat(NamedTuple):
    """How to read and write one format."""

    read: Callable[[Path, Languages | None], Corpus]
    write: Callable[[Corpus, TextIO], None]
    names_languages: bool


FORMATS = {
    "tsv": CorpusFormat(read_tsv, write_tsv, names_languages=False),
    "tmx": CorpusFormat(read_tmx, write_tmx, names_languages=True),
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
    return Corpus(chain(list(islice(pairs, _START)), pairs), corpus.languages)
