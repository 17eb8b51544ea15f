"""What aligning a candidate shows."""

import math
from typing import NamedTuple

from fidelign.core.alignment import Alignment
from fidelign.core.corpus import Languages
from fidelign.sentences.untranslated import reworded
from fidelign.text.codes import are_variants
from fidelign.text.language import family, identify

_SAMPLE = 8  # sentences that show their language
_SURE = 0.5  # the confidence from which a bead counts


class Trial(NamedTuple):
    """A candidate, aligned unless its ``structure`` forbade that.

    ``covered`` has the shares of the two texts that are in confident beads, the lesser first.
    ``odds`` and ``firmness`` are the alignment's ``Relatedness``. A ``copy`` has identical beads
    and no translated ones.
    """

    structure: float | None
    covered: tuple[float, float] = (0, 0)
    odds: float = -math.inf
    firmness: float = 0
    beads: int = 0
    untranslated: int = 0
    copy: bool = False


def assess(
    alignment: Alignment,
    structure: float | None,
    languages: Languages | None,
    bare: Alignment | None,
) -> Trial:
    """Sum up an alignment. ``bare`` is that of the same pages without their site's template."""
    count, copies = sum(1 for _ in alignment.matches(0, True)), len(alignment.untranslated)
    same = (
        sum(pair.source == pair.target for pair in alignment.pairs())
        if languages and not are_variants(languages)
        else 0
    )
    copy = (4 * copies > count or 2 * same > count) and not _has_translation(alignment, languages)
    telling = bare or alignment
    return Trial(structure, _covered(telling), *telling.relatedness, count, copies, copy)


def _covered(alignment: Alignment) -> tuple[float, float]:
    beads, shares = list(alignment.matches(_SURE, keep_untranslated=True)), []
    for document, sides in (
        (alignment.source, (bead.source for bead in beads)),
        (alignment.target, (bead.target for bead in beads)),
    ):
        length = sum(len(document.segments[number]) for side in sides for number in side)
        shares.append(length / sum(map(len, document.segments)))
    return min(shares), max(shares)


def _has_translation(alignment: Alignment, languages: Languages | None) -> bool:
    """An older version of the same text differs from it too, but is in its language."""
    changed = [pair[:2] for pair in alignment.pairs(_SURE) if reworded(*pair[:2])]
    if not (changed and languages):
        return bool(changed)
    source, target = (family(identify(side[:_SAMPLE])) for side in zip(*changed, strict=True))
    return source != target
