"""Sentence pairs as rows of source, target and confidence, with tabs between."""

from pathlib import Path
from typing import TextIO

from fidelign.core.corpus import Corpus, Languages
from fidelign.formats.bilingual.columns import read_columns
from fidelign.formats.plain import one_line
from fidelign.formats.rows import read_rows


def read_tsv(path: Path, languages: Languages | None = None, whole: bool = True) -> Corpus:
    """A row that lacks a column is an error if the table must be ``whole``."""
    fault = "no tab between source and target" if whole else None
    return read_columns(read_rows(path), path, languages, fault)


def write_tsv(corpus: Corpus, stream: TextIO) -> None:
    """Write a row for each pair, with no header and no quoting."""
    for source, target, confidence in corpus.pairs:
        score = "" if confidence is None else f"\t{confidence:.3f}"
        stream.write(f"{one_line(source)}\t{one_line(target)}{score}\n")
