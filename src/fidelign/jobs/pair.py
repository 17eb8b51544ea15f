"""``pair``: which documents translate which."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.errors import InputError, OptionError
from fidelign.core.files import Outputs, PathLike, check_writable
from fidelign.core.pairs import DocumentPair, Leftover, list_leftovers
from fidelign.formats.plain import one_line
from fidelign.jobs.batches.batch import Batch
from fidelign.jobs.documents.aligning import Aligning
from fidelign.jobs.documents.collection import check_inputs, collect, is_collection
from fidelign.jobs.documents.matching import Matching
from fidelign.jobs.documents.survey import survey
from fidelign.jobs.paths import legible
from fidelign.options.align import AlignOptions
from fidelign.options.batch import BatchOptions
from fidelign.options.checks import gather
from fidelign.options.pair import PairOptions
from fidelign.text.codes import are_variants


@dataclass(frozen=True)
class Pairing:
    """Pairs of documents in the order of their sources, and every document that is in none."""

    pairs: list[DocumentPair]
    leftovers: list[Leftover]
    languages: Languages | None

    def summary(self) -> str:
        """The leftovers and the counts, in words."""
        between = f", {' to '.join(self.languages)}" if self.languages else ""
        count = f"{len(self.pairs):,} document pair{'s' * (len(self.pairs) != 1)}{between}"
        return "\n".join([*list_leftovers(self.leftovers), count])

    def save(self, output: PathLike | None = None, *, leftovers: PathLike | None = None) -> None:
        """Write the pairs as TSV, by default to standard output, and the leftovers if asked."""
        check_outputs(output, leftovers)
        pairs = [(*each[:2], f"{each.confidence:.3f}", each.reason) for each in self.pairs]
        tables: list[tuple[Path | None, Sequence[Sequence[str]]]] = [
            (Path(output) if output else None, pairs)
        ]
        tables += [(Path(leftovers), self.leftovers)] if leftovers else []
        names = [
            *(name for each in pairs for name in each[:2]),
            *(each.name for each in self.leftovers),
        ]
        check_writable([path for path, _ in tables if path], map(Path, names))
        with Outputs() as outputs:
            for path, rows in tables:
                with outputs.text(path) as stream:
                    lines = ("\t".join(map(one_line, row)) + "\n" for row in rows)
                    stream.writelines(map(legible, lines))


def pair(
    source: PathLike,
    target: PathLike | None = None,
    *,
    langs: Languages | None = PairOptions.langs,
    min_structure: float = PairOptions.min_structure,
    threads: int | None = BatchOptions.threads,
    scheduler: str | None = BatchOptions.scheduler,
    checkpoint: PathLike | None = BatchOptions.checkpoint,
) -> Pairing:
    """Pair the documents of one folder or web archive, or of two. See ``PairOptions``."""
    options, running = gather(PairOptions, locals()), gather(BatchOptions, locals())
    roots = [Path(each) for each in (source, target) if each is not None]
    check_inputs(roots)
    if not is_collection(roots[0]):
        raise InputError(f"{source} is not a folder or a WARC file. To align two files, use align")
    collection = collect(roots)
    with Batch(running) as batch:
        found = survey(collection, options.langs, False, batch)
        aligning = Aligning(AlignOptions(), found.languages, are_variants(options.langs))
        matching = Matching(collection, found, aligning, options.min_structure, batch, {})
    pairs, copies = [each for each, _ in matching.pairs()], matching.copies()
    leftovers = [*found.left_out, *matching.leftovers()]
    for each in pairs:
        if each.target in copies:
            leftovers.append(Leftover(each.source, "unpaired", f"{each.target} is not translated"))
            leftovers.append(
                Leftover(each.target, "untranslated", f"it has the text of {each.source}")
            )
    return Pairing(
        [each for each in pairs if each.target not in copies], sorted(leftovers), found.languages
    )


def check_outputs(output: PathLike | None, leftovers: PathLike | None) -> None:
    """Raise if the one would replace the other."""
    if output and leftovers and Path(output).resolve() == Path(leftovers).resolve():
        raise OptionError(f"{output} is given for both the pairs and the leftovers")
