"""The result of ``align``: its pairs, its summary, and writing it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fidelign.core.alignment import Alignment
from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import OptionError, OutputError
from fidelign.core.files import Outputs, PathLike, check_folder_writable, check_writable
from fidelign.formats.beads import write_beads
from fidelign.formats.parallel import parallel_paths, write_parallel
from fidelign.formats.table import FORMATS, ending
from fidelign.options import Format, SaveOptions
from fidelign.text.language import identify

_DOUBTFUL = 0.5
_OTHER_FORMATS = ("csv", "xlsx", "xlf", "xliff", "po", "json", "jsonl", "docx", "html")


@dataclass(frozen=True)
class AlignedCorpus:
    """An alignment for each pair of documents, and why any files were skipped."""

    alignments: list[Alignment]
    source: Path
    target: Path
    langs: Languages | None
    skipped: list[str]

    @cached_property
    def languages(self) -> Languages:
        """The languages as given, or else as detected."""
        first = self.alignments[0]
        return self.langs or (
            first.source.language or identify(self._sentences("source")),
            first.target.language or identify(self._sentences("target")),
        )

    def pairs(self, min_confidence: float = SaveOptions.min_confidence) -> Iterator[SentencePair]:
        """The sentence pairs of all the documents, in order."""
        for alignment in self.alignments:
            yield from alignment.pairs(min_confidence)

    def summary(self, min_confidence: float = SaveOptions.min_confidence) -> str:
        """How much was aligned and how much was left over, in words."""
        matches = [
            (each, bead) for each in self.alignments for bead in each.matches(min_confidence)
        ]
        doubtful = sum((bead.confidence or 0) < _DOUBTFUL for _, bead in matches)
        lines = [f"skipped: {reason}" for reason in self.skipped]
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
    ) -> list[Path]:
        """Write to ``output``, or to standard output. Returns the files. See ``SaveOptions``."""
        options = SaveOptions(to=to, min_confidence=min_confidence)
        output = None if output is None else Path(output)
        chosen = check_output(self.source, self.target, output, options)
        named = chosen == "lines" or (chosen in FORMATS and FORMATS[chosen].names_languages)
        corpus = Corpus(self.pairs(min_confidence), self.languages if named else None)
        paths = self._paths(output, chosen) if output else []
        with Outputs() as outputs:
            if output and chosen == "beads" and self.source.is_dir():
                for path in paths:
                    outputs.folder(path.parent)
            inputs = [
                Path(doc.name) for each in self.alignments for doc in (each.source, each.target)
            ]
            check_writable(paths, inputs)
            streams = [outputs.text(path) for path in paths] or [outputs.text(None)]
            if chosen == "beads":
                for alignment, opened in zip(self.alignments, streams, strict=True):
                    with opened as stream:
                        write_beads(alignment.beads, stream)
            elif chosen == "lines":
                with streams[0] as source, streams[1] as target:
                    write_parallel(corpus, source, target)
            else:
                with streams[0] as stream:
                    FORMATS[chosen].write(corpus, stream)
        return paths

    def _paths(self, output: Path, chosen: str) -> list[Path]:
        if chosen == "lines":
            return list(parallel_paths(output, self.languages))
        if chosen != "beads" or not self.source.is_dir():
            return [output]
        names = [Path(each.source.name).relative_to(self.source) for each in self.alignments]
        paths = [output / name.with_suffix(".beads") for name in names]
        if len(set(paths)) < len(paths):
            raise OutputError(f"files in {self.source} share a stem, so their beads would collide")
        return paths

    def _sentences(self, side: str) -> list[str]:
        return [text for each in self.alignments for text in getattr(each, side).segments if text]


def check_output(source: Path, target: Path, output: Path | None, options: SaveOptions) -> str:
    """The format to write. Raises if it is already clear that writing would fail."""
    named = ending(output) if output else ""
    if options.to is None and named in _OTHER_FORMATS:
        raise OptionError(f"align cannot write .{named} files. Use .tsv, .tmx or .beads, or --to")
    chosen = options.to or (named if named in (*FORMATS, "beads") else "tsv")
    several_beads = chosen == "beads" and source.is_dir()
    if output is None:
        if chosen == "lines" or several_beads:
            raise OptionError(f"--to {chosen} writes several files here, so it needs -o")
    elif several_beads:
        check_folder_writable(output)
    else:
        # Line-parallel names depend on the languages, which may be still unknown.
        path = parallel_paths(output, ("src", "tgt"))[0] if chosen == "lines" else output
        check_writable([path], [] if chosen == "lines" else [source, target])
    return chosen


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
