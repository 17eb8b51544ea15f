"""The default method from end to end."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from typing import TYPE_CHECKING

from fidelign.sentences.bitext import Bitext
from fidelign.sentences.hybrid import relatedness, rescoring
from fidelign.sentences.hybrid.clues import Clues
from fidelign.sentences.hybrid.confidence import calibrated
from fidelign.sentences.hybrid.passes import Stage, passes
from fidelign.sentences.hybrid.weights import Tuning, shipped
from fidelign.sentences.lattice import Path
from fidelign.words.guesses import WordList

if TYPE_CHECKING:
    from fidelign.encoder.model import Encoder

NEIGHBOUR = 0.5  # the chance that a word is translated by its neighbour in the encoder's table


def align(
    bitext: Bitext,
    lists: Iterable[WordList],
    encoder: "Encoder | None",
    assume_related: bool,
    pool: Executor,
) -> list[Path | None]:
    """Each pair's beads, or None if its documents are unrelated."""
    tuning = shipped()
    for _, stage in stages(bitext, lists, tuning, pool, encoder):
        last = stage
    related = [True] * len(bitext) if assume_related else relatedness.judge(last)
    weights = tuning.encoded_confidence if encoder else tuning.shortlist_confidence
    return [
        calibrated(path, weights) if kept else None
        for path, kept in zip(last.paths, related, strict=True)
    ]


def stages(
    bitext: Bitext,
    lists: Iterable[WordList],
    tuning: Tuning,
    pool: Executor,
    encoder: "Encoder | None" = None,
) -> Iterator[tuple[str, Stage]]:
    """Each stage, after the name of its weights."""
    if encoder:
        from fidelign.encoder.neighbours import likely_translations

        entries = likely_translations(encoder, bitext.source.sentences, bitext.target.sentences)
        lists = [*lists, WordList(entries, NEIGHBOUR)]
    clues = Clues(bitext, lists)
    for number, stage in enumerate(passes(clues, tuning, pool)):
        yield "later" if number else "first", stage
    stage = rescoring.with_links(stage, tuning.shortlist, pool)
    yield "shortlist", stage
    if encoder:
        yield "encoded", rescoring.with_vectors(stage, tuning.encoded, encoder)
