"""``align``: two files or two folders in, alignments out."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fidelign.core.alignment import Alignment, Bead
from fidelign.core.corpus import Languages
from fidelign.core.document import Document
from fidelign.core.errors import InputError
from fidelign.core.files import PathLike
from fidelign.formats.dictionary import read_dictionary
from fidelign.formats.documents import read_paragraphs, split_document
from fidelign.formats.plain import read_line_document
from fidelign.jobs.aligned import AlignedCorpus
from fidelign.jobs.anchors import Anchors, anchors_for
from fidelign.options.align import AlignOptions, Method
from fidelign.options.runtime import Device, RuntimeOptions
from fidelign.pairing.names import Pairing, pair_by_name
from fidelign.text.language import identify

T = TypeVar("T")
_UNRELATED = "seem unrelated: they are not translations of each other"


def align(
    source: PathLike,
    target: PathLike,
    *,
    lines: bool = AlignOptions.lines,
    method: Method = AlignOptions.method,
    encoder: PathLike | None = AlignOptions.encoder,
    dictionary: PathLike | None = AlignOptions.dictionary,
    anchors: Anchors | None = AlignOptions.anchors,
    length_ratio: float | None = AlignOptions.length_ratio,
    assume_related: bool = AlignOptions.assume_related,
    langs: Languages | None = AlignOptions.langs,
    device: Device = AlignOptions.device,
    threads: int | None = AlignOptions.threads,
) -> AlignedCorpus:
    """Align two text files, or two folders of them paired by name. See ``AlignOptions``.

    For two files, ``anchors`` may also be the beads themselves, such as ``[([3], [4, 5])]``. In
    folders, a file that has no partner or is not text, and a pair that is unrelated, are skipped
    and listed in the result.
    """
    options = AlignOptions(
        lines=lines,
        method=method,
        encoder=None if encoder is None else str(encoder),
        dictionary=None if dictionary is None else Path(dictionary),
        length_ratio=length_ratio,
        assume_related=assume_related,
        langs=langs,
        device=device,
        threads=threads,
    )
    source, target = Path(source), Path(target)
    pairing = _pair(source, target)
    skipped = [f"{path} has no partner" for path in pairing.unpaired]
    if options.lines:
        documents = list(_read(pairing, read_line_document, skipped).values())
    else:
        documents = _split(_read(pairing, read_paragraphs, skipped), options.langs)

    found = _align(documents, anchors_for(documents, source, anchors), options)
    alignments = list(filter(None, found))
    if not any(next(alignment.matches(keep_untranslated=True), None) for alignment in alignments):
        cure = "" if alignments else ". To align them all the same, use --assume-related"
        raise InputError(f"{source} and {target} {_UNRELATED}{cure}")
    skipped += [
        f"{pair[0].name} and {pair[1].name} {_UNRELATED}"
        for pair, alignment in zip(documents, found, strict=True)
        if alignment is None
    ]
    return AlignedCorpus(alignments, source, target, options.langs, skipped, options.dictionary)


def _align(
    documents: list[tuple[Document, Document]], anchors: list[list[Bead]], options: AlignOptions
) -> list[Alignment | None]:
    dictionary = read_dictionary(options.dictionary) if options.dictionary else []
    encoder = None
    if options.encoder is not None:
        from fidelign.encoder.model import Encoder

        runtime = RuntimeOptions(device=options.device, threads=options.threads)
        encoder = Encoder(options.encoder, runtime)

    from fidelign.core.compilation import announce_compilation
    from fidelign.sentences.methods import align_documents

    with announce_compilation():
        return align_documents(
            documents, options, anchors=anchors, dictionary=dictionary, encoder=encoder
        )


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
