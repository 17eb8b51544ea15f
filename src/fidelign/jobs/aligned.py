"""The result of ``align``: its pairs, its summary, and writing it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from fidelign.core.alignment import Alignment
from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import InputError, OptionError, OutputError
from fidelign.core.files import Outputs, PathLike, check_folder_writable, check_writable
from fidelign.formats.beads import write_beads
from fidelign.formats.bilingual.table import (
    choose_format,
    ending,
    needs_languages,
    output_paths,
    write_corpus,
)
from fidelign.formats.ladder import write_ladder
from fidelign.jobs.paths import beside
from fidelign.options.align import Format, SaveOptions
from fidelign.plots.canvas import check_picture_name
from fidelign.text.language import identify

_DOUBTFUL = 0.5


@dataclass(frozen=True)
class AlignedCorpus:
    """An alignment for each pair of documents, and why any files were skipped."""

    alignments: list[Alignment]
    source: Path
    target: Path
    langs: Languages | None
    skipped: list[str]
    dictionary: Path | None = None

    @cached_property
    def languages(self) -> Languages:
        """The languages as given, or else as detected."""
        first = self.alignments[0]
        return self.langs or (
            first.source.language or identify(self._sentences("source")),
            first.target.language or identify(self._sentences("target")),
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
        matches = [
            (each, bead)
            for each in self.alignments
            for bead in each.matches(min_confidence, keep_untranslated)
        ]
        doubtful = sum((bead.confidence or 0) < _DOUBTFUL for _, bead in matches)
        lines = [f"skipped: {reason}" for reason in self.skipped]
        lines += [
            _untranslated(each, keep_untranslated) for each in self.alignments if each.untranslated
        ]
        lines.append(
            f"{_count(len(matches), 'sentence pair')} from "
            f"{_count(len(self.alignments), 'document pair')}; "
            f"{doubtful:,} with confidence under {_DOUBTFUL}"
        )
        for side in ("source", "target"):
            total = len(self._sentences(side))
            aligned = sum(
                bool(getattr(each, side).segments[number])
                for each, bead in matches
                for number in getattr(bead, side)
            )
            lines.append(
                f"{side}: {aligned:,} of {_count(total, 'sentence')} aligned "
                f"({aligned / total:.1%}), {total - aligned:,} left over"
            )
        return "\n".join(lines)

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
        chosen = check_output(self.source, self.target, output, options)
        if chosen not in _BY_DOCUMENT and not next(self.pairs(0, keep_untranslated), None):
            raise InputError(
                f"{self.target} is an untranslated copy of {self.source}. "
                "To pair them all the same, use --keep-untranslated"
            )
        named = chosen not in _BY_DOCUMENT and needs_languages(chosen)
        units = (
            unit
            for each in self.alignments
            for unit in each.units(min_confidence, keep_untranslated)
        )
        corpus = Corpus(units, self.languages if named else self.langs)
        paths = self._paths(output, chosen) if output else []
        with Outputs() as outputs:
            if output and chosen in _BY_DOCUMENT and self.source.is_dir():
                for path in paths:
                    outputs.folder(path.parent)
            inputs = [
                Path(doc.name) for each in self.alignments for doc in (each.source, each.target)
            ]
            check_writable(paths, [*inputs, *filter(None, [self.dictionary])])
            streams = [outputs.text(path) for path in paths] or [outputs.text(None)]
            if plot:
                from fidelign.plots.path import plot_paths

                plot_paths(self.alignments, outputs, plot)
            if chosen in _BY_DOCUMENT:
                for alignment, opened in zip(self.alignments, streams, strict=True):
                    with opened as stream:
                        _BY_DOCUMENT[chosen](alignment, stream)
            else:
                write_corpus(corpus, chosen, output, outputs)
        return paths

    def _paths(self, output: Path, chosen: str) -> list[Path]:
        if chosen == "lines":
            return output_paths(output, chosen, self.languages)
        if chosen not in _BY_DOCUMENT or not self.source.is_dir():
            return [output]
        names = [Path(each.source.name) for each in self.alignments]
        paths = [beside(name, self.source, output, f".{chosen}") for name in names]
        if len(set(paths)) < len(paths):
            raise OutputError(f"files in {self.source} share a stem, so their beads would collide")
        return paths

    def _sentences(self, side: str) -> list[str]:
        return [text for each in self.alignments for text in getattr(each, side).segments if text]


def check_output(source: Path, target: Path, output: Path | None, options: SaveOptions) -> str:
    """The format to write. Raises if it is already clear that writing would fail."""
    named = options.to or (ending(output) if output else "")
    chosen = named if named in _BY_DOCUMENT else choose_format(output, options.to)
    if options.plot:
        check_picture_name(options.plot)
        check_writable([options.plot], [source, target])
        if output and output.resolve() == options.plot.resolve():
            raise OptionError(f"{output} is given as both the output and the plot")
    several_beads = chosen in _BY_DOCUMENT and source.is_dir()
    if output is None:
        if several_beads:
            raise OptionError(f"--to {chosen} writes several files here, so it needs -o")
    elif several_beads:
        check_folder_writable(output)
    else:
        # Line-parallel names depend on the languages, which may be still unknown.
        path = output_paths(output, chosen, None)[0]
        check_writable([path], [] if chosen == "lines" else [source, target])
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


def _untranslated(alignment: Alignment, kept: bool) -> str:
    first = alignment.source.segments[min(alignment.untranslated).source[0]]
    return (
        f"untranslated: {_count(len(alignment.untranslated), 'pair')} in {alignment.target.name}, "
        f"{'kept' if kept else 'kept out of the corpus'}; the first is {first[:50]!r}"
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
