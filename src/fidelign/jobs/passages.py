"""The running text of files, whatever their format."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.formats.bilingual.table import is_bilingual, read_corpus
from fidelign.formats.plain import lines_of, read_blocks
from fidelign.formats.readers.table import format_of, load, read_content
from fidelign.jobs.documents.collection import collect, is_collection
from fidelign.text.paragraphs import find_paragraphs


def read_passages(
    path: Path, languages: tuple[str, str] | None = None, ignored: Sequence[Path] = ()
) -> Iterator[str]:
    """The paragraphs of a text, a document, a folder or a web archive.

    A bilingual file gives both its sides, or only the target if the ``languages`` are stated.
    """
    if is_collection(path):
        yield from _collected(path, ignored)
    elif is_bilingual(path):
        for pair in read_corpus([path], languages).pairs:
            yield from (pair.source, pair.target)[bool(languages) :]
    elif named := (format_of(path.name) or "").replace("text", ""):
        yield from (block.text for block in read_content(load(path), str(path), named).blocks)
    else:
        for block in read_blocks(path):
            yield from (text for _, text in find_paragraphs(lines_of(block)))


def _collected(path: Path, ignored: Sequence[Path]) -> Iterator[str]:
    """A document that cannot be read is reported and passed over."""
    collection = collect([path], ignored)
    for problem in collection.problems:
        log.warning(f"left out: {problem.reason}")
    for entry in collection.entries:
        try:
            content = read_content(entry.load(), entry.name, entry.format, charset=entry.charset)
        except InputError as error:
            log.warning(f"left out: {error}")
        else:
            yield from (block.text for block in content.blocks)
