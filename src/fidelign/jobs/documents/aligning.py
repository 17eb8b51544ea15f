"""Aligning documents that are already read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from fidelign.core.alignment import Alignment, Bead
from fidelign.core.content import Block
from fidelign.core.corpus import Languages
from fidelign.core.document import Document
from fidelign.jobs.models import load_encoder
from fidelign.jobs.paths import legible
from fidelign.options.align import AlignOptions
from fidelign.text.segments import line_document, split_document

if TYPE_CHECKING:
    from fidelign.lexical.guesses import StemList


class Aligning(NamedTuple):
    """All that is the same for every pair. The options' files are already read."""

    options: AlignOptions
    languages: Languages | None
    variants: bool  # whether the user named two variants of one language
    dictionary: Sequence[tuple[str, str]] = ()
    lexicon: "StemList | None" = None

    def document(self, side: int, name: str, blocks: Sequence[Block]) -> Document:
        """The segments to align."""
        name = legible(name)
        if self.options.lines:
            return line_document(name, blocks)
        return split_document(name, blocks, self.languages[side] if self.languages else "und")

    def align(
        self,
        pairs: Sequence[tuple[Document, Document]],
        anchors: Sequence[Sequence[Bead]],
        threads: int | None,
    ) -> list[Alignment]:
        """The pairs share what they teach."""
        options = self.options
        encoder = (
            load_encoder(options.encoder, options.device, threads) if options.encoder else None
        )

        from fidelign.core.compilation import announce_compilation
        from fidelign.sentences.methods import align_documents

        with announce_compilation():
            return align_documents(
                pairs,
                options,
                variants=self.variants,
                anchors=anchors,
                dictionary=self.dictionary,
                lexicon=self.lexicon,
                encoder=encoder,
                threads=threads,
            )
