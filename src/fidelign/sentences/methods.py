"""Aligning pairs of documents by any of the methods."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Protocol

from fidelign.core.alignment import Alignment, Bead
from fidelign.core.document import Document
from fidelign.core.threads import thread_pool
from fidelign.options.align import AlignOptions
from fidelign.sentences import stretches
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.lattice import Path
from fidelign.sentences.untranslated import find_untranslated
from fidelign.words.guesses import WordList

if TYPE_CHECKING:
    from fidelign.encoder.model import Encoder

LISTED = 0.5  # the chance that a translator takes a dictionary's word


class _Classic(Protocol):
    def align(self, pair: int) -> Path: ...


def align_documents(
    pairs: Sequence[tuple[Document, Document]],
    options: AlignOptions = AlignOptions(),
    *,
    anchors: Sequence[Sequence[Bead]] = (),
    dictionary: Sequence[tuple[str, str]] = (),
    encoder: "Encoder | None" = None,
) -> list[Alignment | None]:
    """Align pairs of documents in the same two languages. What one pair teaches, all use.

    The result is None for a pair that the default method finds to be unrelated.
    """
    bitext = Bitext(pairs, anchors)
    lists = [WordList(dictionary, LISTED)] if dictionary else []
    with thread_pool(options.threads) as pool:
        paths = _paths(bitext, options, lists, encoder, pool)
    # Between two variants of one language, most sentences are rightly the same.
    one_language = len({tag.split("-")[0].lower() for tag in options.langs or ()}) == 1
    alignments: list[Alignment | None] = []
    for number, (pair, path) in enumerate(zip(pairs, paths, strict=True)):
        beads = [] if path is None else bitext.beads(number, path)
        copies = frozenset() if one_language else find_untranslated(*pair, beads)
        alignments.append(None if path is None else Alignment(*pair, beads, copies))
    return alignments


def _paths(
    bitext: Bitext,
    options: AlignOptions,
    lists: list[WordList],
    encoder: "Encoder | None",
    pool: Executor,
) -> Sequence[Path | None]:
    pairs = range(len(bitext))
    if not (bitext.source.sentences and bitext.target.sentences):
        return [stretches.leftovers(bitext.corners(pair)) for pair in pairs]
    method: _Classic
    if options.method == "gale-church":
        from fidelign.sentences.classic.gale_church import GaleChurch

        method = GaleChurch(bitext, options.length_ratio)
    elif options.method == "brown":
        from fidelign.sentences.classic.brown import Brown

        method = Brown(bitext)
    elif options.method == "kay-roescheisen":
        from fidelign.sentences.classic.kay_roescheisen import KayRoescheisen

        method = KayRoescheisen(bitext, lists)
    else:
        from fidelign.sentences.hybrid.method import align

        return align(bitext, lists, encoder, options.assume_related, pool)
    return list(pool.map(method.align, pairs))
