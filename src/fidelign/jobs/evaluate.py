"""``evaluate``: translations or beads against their references."""

from pathlib import Path

from fidelign.core.errors import InputError, OptionError
from fidelign.core.files import PathLike
from fidelign.formats.beads import BEAD, read_beads
from fidelign.formats.parallel import read_in_parallel
from fidelign.formats.plain import read_lines
from fidelign.jobs.paths import Paths, as_paths
from fidelign.metrics.beads import BeadScores, score_beads
from fidelign.metrics.translations import TranslationScores, score_translations
from fidelign.options import EvaluateOptions


def evaluate(
    hypothesis: PathLike,
    reference: Paths,
    *,
    lowercase: bool = EvaluateOptions.lowercase,
    coarse: bool = EvaluateOptions.coarse,
) -> TranslationScores | BeadScores:
    """BLEU and chrF for text, or strict and lax F1 for beads. The reference says which it is.

    Text may have several references. For two folders, each NAME.gold (or else NAME.beads) in the
    reference is compared with NAME.beads in the hypothesis.
    """
    hypothesis, references = Path(hypothesis), as_paths(reference)
    if not references:
        raise OptionError("a reference is needed")
    if references[0].is_dir():
        files = _bead_files(hypothesis, references[0])
    elif BEAD.fullmatch(next(line for line in read_lines(references[0]) if line.strip())):
        files = [(hypothesis, references[0])]
    else:
        lines, *others = read_in_parallel(hypothesis, *references)
        return score_translations(lines, others, lowercase)
    if len(references) > 1:
        raise OptionError("beads are scored against one reference")
    return score_beads(((read_beads(found), read_beads(gold)) for found, gold in files), coarse)


def _bead_files(hypothesis: Path, reference: Path) -> list[tuple[Path, Path]]:
    if not hypothesis.is_dir():
        raise InputError(f"{hypothesis} is not a folder, and the reference {reference} is")
    golds = sorted(reference.rglob("*.gold")) or sorted(reference.rglob("*.beads"))
    if not golds:
        raise InputError(f"{reference} holds no .gold or .beads files")
    return [
        (hypothesis / gold.relative_to(reference).with_suffix(".beads"), gold) for gold in golds
    ]
