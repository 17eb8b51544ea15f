"""``align``: two files or two folders in, alignments out."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fidelign.core.corpus import Languages
from fidelign.core.document import Document
from fidelign.core.errors import InputError
from fidelign.core.files import PathLike
from fidelign.formats.documents import read_paragraphs, split_document
from fidelign.formats.plain import read_line_document
from fidelign.jobs.aligned import AlignedCorpus
from fidelign.options import AlignOptions, Method
from fidelign.pairing.names import Pairing, pair_by_name
from fidelign.text.language import identify

T = TypeVar("T")


def align(
    source: PathLike,
    target: PathLike,
    *,
    lines: bool = AlignOptions.lines,
    method: Method = AlignOptions.method,
    langs: Languages | None = AlignOptions.langs,
    threads: int | None = AlignOptions.threads,
) -> AlignedCorpus:
    """Align two text files, or two folders of them paired by name. See ``AlignOptions``.

    In folders, a file that has no partner or is not text is skipped and listed in the result.
    """
    options = AlignOptions(lines=lines, method=method, langs=langs, threads=threads)
    source, target = Path(source), Path(target)
    pairing = _pair(source, target)
    skipped = [f"{path} has no partner" for path in pairing.unpaired]
    if options.lines:
        documents = list(_read(pairing, read_line_document, skipped).values())
    else:
        documents = _split(_read(pairing, read_paragraphs, skipped), options.langs)

    from fidelign.core.compilation import announce_compilation
    from fidelign.sentences.hybrid import align_documents

    with announce_compilation():
        alignments = align_documents(documents, options.threads or os.cpu_count() or 1)
    if not any(next(alignment.matches(), None) for alignment in alignments):
        raise InputError(f"nothing in {source} seems to translate anything in {target}")
    return AlignedCorpus(alignments, source, target, options.langs, skipped)


def _pair(source: Path, target: Path) -> Pairing:
    for path in (source, target):
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if source.samefile(target):
        raise InputError(f"{source} is given as both source and target")
    if source.is_dir() != target.is_dir():
        raise InputError(
            f"give two files or two folders: only one of {source} and {target} is a folder"
        )
    if not source.is_dir():
        return Pairing([(source, target)], [])
    pairing = pair_by_name(source, target)
    if not pairing.pairs:
        raise InputError(f"no file in {source} has the name of a file in {target}")
    return pairing


def _read(
    pairing: Pairing, reader: Callable[[Path], T], skipped: list[str]
) -> dict[tuple[Path, Path], tuple[T, T]]:
    """Read each pair. One that cannot be read is noted in ``skipped``, unless none can be."""
    read, failure = {}, None
    for source, target in pairing.pairs:
        try:
            read[source, target] = reader(source), reader(target)
        except InputError as error:
            failure = failure or error
            skipped.append(str(error))
    if failure and not read:
        raise failure
    return read


def _split(
    texts: dict[tuple[Path, Path], tuple[list[str], list[str]]], languages: Languages | None
) -> list[tuple[Document, Document]]:
    source_language, target_language = languages or [
        identify([paragraph for pair in texts.values() for paragraph in pair[side]])
        for side in (0, 1)
    ]
    return [
        (
            split_document(source, source_text, source_language),
            split_document(target, target_text, target_language),
        )
        for (source, target), (source_text, target_text) in texts.items()
    ]
