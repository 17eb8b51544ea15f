"""Aligning pairs of documents by any of the methods."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Protocol

from fidelign.core.alignment import Alignment, Bead, Relatedness
from fidelign.core.document import Document
from fidelign.core.threads import thread_pool
from fidelign.lexical.guesses import KnownWords, StemList, WordList
from fidelign.options.align import AlignOptions
from fidelign.sentences import stretches
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.lattice import Path
from fidelign.sentences.untranslated import mark_untranslated

if TYPE_CHECKING:
    from fidelign.encoder.model import Encoder

LISTED = 0.5  # the chance that a translator takes a dictionary's word


class _Classic(Protocol):
    def align(self, pair: int) -> Path: ...


def align_documents(
    pairs: Sequence[tuple[Document, Document]],
    options: AlignOptions = AlignOptions(),
    *,
    variants: bool = False,
    anchors: Sequence[Sequence[Bead]] = (),
    dictionary: Sequence[tuple[str, str]] = (),
    lexicon: StemList | None = None,
    encoder: "Encoder | None" = None,
    threads: int | None = None,
) -> list[Alignment]:
    """Align pairs of documents in the same two languages. What one pair teaches, all use.

    Only the default method can find a pair to be unrelated. Between ``variants`` of one language,
    most sentences are rightly the same, and none counts as untranslated.
    """
    bitext = Bitext(pairs, anchors)
    lists: list[KnownWords] = [WordList(dictionary, LISTED)] if dictionary else []
    lists += [lexicon] if lexicon else []
    with thread_pool(threads) as pool:
        found = _paths(bitext, options, lists, encoder, pool)
    alignments = []
    for number, (pair, (path, related)) in enumerate(zip(pairs, found, strict=True)):
        if options.assume_related or bitext.is_anchored(number):
            related = related._replace(odds=math.inf)
        alignments.append(Alignment(*pair, bitext.beads(number, path), relatedness=related))
    return alignments if variants else mark_untranslated(alignments)


def _paths(
    bitext: Bitext,
    options: AlignOptions,
    lists: list[KnownWords],
    encoder: "Encoder | None",
    pool: Executor,
) -> Sequence[tuple[Path, Relatedness]]:
    pairs = range(len(bitext))
    if not (bitext.source.sentences and bitext.target.sentences):
        return [(stretches.leftovers(bitext.corners(pair)), Relatedness()) for pair in pairs]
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

        return align(bitext, lists, encoder, pool)
    return [(path, Relatedness()) for path in pool.map(method.align, pairs)]
