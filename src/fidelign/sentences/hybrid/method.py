"""The default method from end to end."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING

from fidelign.core.alignment import Relatedness
from fidelign.lexical.guesses import KnownWords, WordList
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.hybrid import relatedness, rescoring
from fidelign.sentences.hybrid.clues import Clues
from fidelign.sentences.hybrid.confidence import calibrated
from fidelign.sentences.hybrid.passes import Stage, passes
from fidelign.sentences.hybrid.weights import Tuning, shipped
from fidelign.sentences.lattice import Path

if TYPE_CHECKING:
    from fidelign.encoder.model import Encoder

NEIGHBOUR = 0.5  # the chance that a word is translated by its neighbour in the encoder's table
_SECOND_CHANCE = 3.0  # log-odds asked of a second attempt, since it gives luck another go


def align(
    bitext: Bitext,
    lists: Sequence[KnownWords],
    encoder: "Encoder | None",
    pool: Executor,
) -> list[tuple[Path, Relatedness]]:
    """Each pair's beads, and whether its documents are related."""
    tuning = shipped()

    def attempt(bitext: Bitext, start: Sequence[Path] = ()) -> list[tuple[Path, Relatedness]]:
        [(_, last)] = deque(stages(bitext, lists, tuning, pool, encoder, start), maxlen=1)
        return list(zip(last.paths, relatedness.judge(last), strict=True))

    found = attempt(bitext)
    failed = [pair for pair, (_, related) in enumerate(found) if related.odds < 0]
    if failed and not encoder:
        from fidelign.sentences.classic.kay_roescheisen import KayRoescheisen

        # Where lengths say little and no word is shared, the first pass has nothing to go by.
        # Kay and Röscheisen's method needs neither, and so can give the passes a start.
        rest = bitext.only(failed)
        start = list(map(KayRoescheisen(rest).align, range(len(rest))))
        for number, (path, related) in enumerate(attempt(rest, start)):
            if related.odds > _SECOND_CHANCE:
                shift = (bitext.corners(failed[number]) - rest.corners(number))[0].repeat(2)
                found[failed[number]] = Path(path.beads + shift, path.values), related

    weights = tuning.encoded_confidence if encoder else tuning.shortlist_confidence
    return [(calibrated(path, weights), related) for path, related in found]


def stages(
    bitext: Bitext,
    lists: Iterable[KnownWords],
    tuning: Tuning,
    pool: Executor,
    encoder: "Encoder | None" = None,
    start: Sequence[Path] = (),
) -> Iterator[tuple[str, Stage]]:
    """Each stage, after the name of its weights."""
    if encoder:
        from fidelign.encoder.neighbours import likely_translations

        entries = likely_translations(encoder, bitext.source.sentences, bitext.target.sentences)
        lists = [*lists, WordList(entries, NEIGHBOUR)]
    for number, stage in enumerate(passes(Clues(bitext, lists), tuning, pool, start)):
        yield "later" if number else "first", stage
    stage = rescoring.with_links(stage, tuning.shortlist, pool)
    yield "shortlist", stage
    if encoder:
        yield "encoded", rescoring.with_vectors(stage, tuning.encoded, encoder)
