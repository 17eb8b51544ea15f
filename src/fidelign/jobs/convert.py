"""``convert``: a corpus from one bilingual format to another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from fidelign.core.corpus import Corpus, Languages, Segment, Unit
from fidelign.core.files import Outputs, PathLike, check_writable
from fidelign.formats.bilingual.table import (
    choose_format,
    needs_languages,
    output_paths,
    read_corpus,
    write_corpus,
)
from fidelign.jobs.paths import Paths, as_paths
from fidelign.options.checks import gather
from fidelign.options.convert import ConvertOptions, CorpusFormat
from fidelign.text.language import identify

_SAMPLE = 1000  # units that show the languages


@dataclass
class Conversion:
    """What ``convert`` wrote. Of the ``units``, so many are ``half_empty``.

    ``left_out`` counts by reason what the input has and the output does not.
    """

    files: list[Path]
    languages: Languages | None
    left_out: dict[str, int]
    units: int = 0
    half_empty: int = 0

    def __str__(self) -> str:
        return (
            f"wrote {self.units:,} unit{'' if self.units == 1 else 's'}"
            + (f" ({' to '.join(self.languages)})" if self.languages else "")
            + (f" in {' and '.join(map(str, self.files))}" if self.files else "")
            + (f"; {self.half_empty:,} with an empty side" if self.half_empty else "")
        )


def convert(
    corpus: Paths,
    output: PathLike | None = None,
    *,
    to: CorpusFormat | None = ConvertOptions.to,
    langs: Languages | None = ConvertOptions.langs,
) -> Conversion:
    """Write one bilingual file, or two line-parallel ones, in another format.

    With no ``output``, it goes to standard output. See ``ConvertOptions``.
    """
    options = gather(ConvertOptions, locals())
    paths, path = as_paths(corpus), None if output is None else Path(output)
    format = choose_format(path, options.to)
    check_writable(output_paths(path, format, langs), paths)
    read = read_corpus(paths, langs, intact=format == "tmx")
    if format == "lines" and langs:
        read = replace(read, languages=langs)  # the files are named as asked
    elif not read.languages and needs_languages(format):
        read = _with_languages(read)
    return write_counted(read, format, path, paths)


def write_counted(
    corpus: Corpus, format: str, output: Path | None, inputs: list[Path]
) -> Conversion:
    """Write a corpus, but never over one of the ``inputs``."""
    result = Conversion(output_paths(output, format, corpus.languages), corpus.languages, {})
    check_writable(result.files, inputs)
    with Outputs() as outputs:
        counted = replace(corpus, units=_counted(corpus.units, result), plain=None)
        write_corpus(counted, format, output, outputs)
    result.left_out.update(corpus.left_out)
    return result


def _with_languages(corpus: Corpus) -> Corpus:
    """Detect each language that the segments do not name."""
    units = iter(corpus.units)
    head = list(islice(units, _SAMPLE))
    corpus = replace(corpus, units=chain(head, units), plain=None)
    if all(unit.source.language and unit.target.language for unit in head):
        return corpus
    source, target = [unit.source for unit in head], [unit.target for unit in head]
    return replace(corpus, languages=(_language(source), _language(target)))


def _language(segments: list[Segment]) -> str:
    return segments[0].language or identify([segment.text for segment in segments])


def _counted(units: Iterable[Unit], result: Conversion) -> Iterator[Unit]:
    for unit in units:
        result.units += 1
        if not (unit.source.text and unit.target.text):
            result.half_empty += 1
        yield unit
