"""The result of ``align``: its pairs, its summary, and writing it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TextIO

from fidelign.core.alignment import Alignment
from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import InputError, OptionError, OutputError
from fidelign.core.files import Outputs, PathLike, check_folder_writable, check_writable
from fidelign.core.pairs import DocumentPair, Leftover, list_leftovers
from fidelign.formats.beads import write_beads
from fidelign.formats.bilingual.table import (
    choose_format,
    ending,
    needs_languages,
    output_paths,
    write_corpus,
)
from fidelign.formats.ladder import write_ladder
from fidelign.jobs.documents.collection import is_collection
from fidelign.jobs.documents.tally import Tally
from fidelign.jobs.paths import beside
from fidelign.options.align import Format, SaveOptions
from fidelign.plots.canvas import check_picture_name
from fidelign.text.language import identify

_SAMPLED = 60  # documents, to tell the languages


@dataclass(frozen=True)
class AlignedCorpus:
    """An alignment for each pair of documents, and the documents that were left out.

    ``roots`` are the paths that were given, and ``inputs`` all the files that were read.
    """

    alignments: Sequence[Alignment]
    documents: list[DocumentPair]
    leftovers: list[Leftover]
    roots: list[Path]
    inputs: list[Path]
    langs: Languages | None
    _tallies: dict[tuple[float, bool], Tally] = field(
        default_factory=dict, repr=False, compare=False
    )

    @cached_property
    def languages(self) -> Languages:
        """The languages as given, or else as detected."""
        if self.langs:
            return self.langs
        some = list(self.alignments[:: len(self.alignments) // _SAMPLED + 1])
        return (
            identify([text for each in some for text in each.source.segments if text]),
            identify([text for each in some for text in each.target.segments if text]),
        )

    def pairs(
        self,
        min_confidence: float = SaveOptions.min_confidence,
        keep_untranslated: bool = SaveOptions.keep_untranslated,
    ) -> Iterator[SentencePair]:
        """The sentence pairs of all the documents, in order."""
        for alignment in self.alignments:
            yield from alignment.pairs(min_confidence, keep_untranslated)

    def summary(
        self,
        min_confidence: float = SaveOptions.min_confidence,
        keep_untranslated: bool = SaveOptions.keep_untranslated,
    ) -> str:
        """How much was aligned and how much was left over, in words."""
        wanted = min_confidence, keep_untranslated
        if wanted not in self._tallies:
            deque(self._tallied(*wanted), maxlen=0)
        return "\n".join([*list_leftovers(self.leftovers), *self._tallies[wanted].lines()])

    def save(
        self,
        output: PathLike | None = None,
        *,
        to: Format | None = SaveOptions.to,
        min_confidence: float = SaveOptions.min_confidence,
        keep_untranslated: bool = SaveOptions.keep_untranslated,
        plot: PathLike | None = SaveOptions.plot,
    ) -> list[Path]:
        """Write to ``output``, or to standard output. Returns the files. See ``SaveOptions``."""
        output, plot = (None if path is None else Path(path) for path in (output, plot))
        options = SaveOptions(
            to=to, min_confidence=min_confidence, keep_untranslated=keep_untranslated, plot=plot
        )
        chosen = check_output(self.roots, output, options)
        if chosen not in _BY_DOCUMENT and not next(self.pairs(0, keep_untranslated), None):
            first = self.documents[0]
            raise InputError(
                f"{first.target} is an untranslated copy of {first.source}. "
                "To pair them all the same, use --keep-untranslated"
            )
        alignments = self._tallied(min_confidence, keep_untranslated)
        paths = self._paths(output, chosen) if output else []
        with Outputs() as outputs:
            if chosen in _BY_DOCUMENT and is_collection(self.roots[0]):
                for path in paths:
                    outputs.folder(path.parent)
            check_writable(paths, self.inputs)
            if plot:
                from fidelign.plots.path import plot_paths

                plot_paths(list(self.alignments), outputs, plot)
            if chosen in _BY_DOCUMENT:
                streams = map(outputs.text, paths) if paths else [outputs.text(None)]
                for alignment, opened in zip(alignments, streams, strict=True):
                    with opened as stream:
                        _BY_DOCUMENT[chosen](alignment, stream)
            else:
                wanted = min_confidence, keep_untranslated
                units = (unit for each in alignments for unit in each.units(*wanted))
                languages = self.languages if needs_languages(chosen) else self.langs
                write_corpus(Corpus(units, languages), chosen, output, outputs)
        return paths

    def _tallied(self, min_confidence: float, keep_untranslated: bool) -> Iterator[Alignment]:
        """So that a summary after saving need not read them all again."""
        tally = Tally(min_confidence, keep_untranslated)
        for alignment in self.alignments:
            tally.add(alignment)
            yield alignment
        self._tallies[min_confidence, keep_untranslated] = tally

    def _paths(self, output: Path, chosen: str) -> list[Path]:
        if chosen == "lines":
            return output_paths(output, chosen, self.languages)
        folder = self.roots[0]
        if chosen not in _BY_DOCUMENT or not is_collection(folder):
            return [output]
        paths = [beside(each.source, folder, output, f".{chosen}") for each in self.documents]
        if len(set(paths)) < len(paths):
            raise OutputError(f"files in {folder} share a stem, so their beads would collide")
        return paths


def check_output(roots: Sequence[Path], output: Path | None, options: SaveOptions) -> str:
    """The format to write. Raises if it is already clear that writing would fail."""
    named = options.to or (ending(output) if output else "")
    chosen = named if named in _BY_DOCUMENT else choose_format(output, options.to)
    if options.plot:
        check_picture_name(options.plot)
        check_writable([options.plot], roots)
        if output and output.resolve() == options.plot.resolve():
            raise OptionError(f"{output} is given as both the output and the plot")
    several_beads = chosen in _BY_DOCUMENT and is_collection(roots[0])
    if output is None:
        if several_beads:
            raise OptionError(f"--to {chosen} writes several files here, so it needs -o")
    elif several_beads:
        check_folder_writable(output)
    else:
        # Line-parallel names depend on the languages, which may be still unknown.
        path = output_paths(output, chosen, None)[0]
        check_writable([path], [] if chosen == "lines" else roots)
    return chosen


def _write_ladder(alignment: Alignment, stream: TextIO) -> None:
    from fidelign.sentences.bitext import on_one_path

    in_order = on_one_path((alignment.source, alignment.target), alignment.beads)
    write_ladder(alignment, in_order, stream)


# The formats that have a file for each pair of documents, and every sentence in it.
_BY_DOCUMENT: dict[str, Callable[[Alignment, TextIO], None]] = {
    "beads": lambda alignment, stream: write_beads(alignment.beads, stream),
    "ladder": _write_ladder,
}
