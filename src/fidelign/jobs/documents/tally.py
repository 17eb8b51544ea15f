"""How much was aligned, in words."""

from fidelign.core.alignment import Alignment

_DOUBTFUL = 0.5
_MOST_LISTED = 20  # documents with untranslated text


class Tally:
    """Counts the alignments that it is shown."""

    def __init__(self, min_confidence: float, keep_untranslated: bool) -> None:
        self._wanted, self._kept = (min_confidence, keep_untranslated), keep_untranslated
        self._documents = self._pairs = self._doubtful = 0
        self._sentences, self._aligned = [0, 0], [0, 0]
        self._untranslated: list[tuple[int, str]] = []

    def add(self, alignment: Alignment) -> None:
        """One more pair of documents."""
        beads = list(alignment.matches(*self._wanted))
        self._documents += 1
        self._pairs += len(beads)
        self._doubtful += sum((bead.confidence or 0) < _DOUBTFUL for bead in beads)
        for side, texts in enumerate((alignment.source.segments, alignment.target.segments)):
            numbers = (n for bead in beads for n in (bead.target if side else bead.source))
            self._sentences[side] += len(texts) - texts.count("")
            self._aligned[side] += sum(1 for number in numbers if texts[number])
        if count := len(alignment.untranslated):
            first = alignment.source.segments[min(alignment.untranslated).source[0]]
            fate = "kept" if self._kept else "kept out of the corpus"
            line = f"{_count(count, 'pair')} in {alignment.target.name}, {fate}"
            self._untranslated.append((count, f"{line}; the first is {first[:50]!r}"))

    def lines(self) -> list[str]:
        """The documents with most untranslated text, then the counts."""
        worst = sorted(self._untranslated, key=lambda each: -each[0])
        lines = [f"untranslated: {line}" for _, line in worst[:_MOST_LISTED]]
        if rest := [count for count, _ in worst[_MOST_LISTED:]]:
            lines.append(
                f"untranslated: {_count(sum(rest), 'pair')} in {_count(len(rest), 'more document')}"
            )
        pairs = _count(self._pairs, "sentence pair")
        documents = _count(self._documents, "document pair")
        lines.append(
            f"{pairs} from {documents}; {self._doubtful:,} with confidence under {_DOUBTFUL}"
        )
        for side, aligned, total in zip(
            ("source", "target"), self._aligned, self._sentences, strict=True
        ):
            lines.append(
                f"{side}: {aligned:,} of {_count(total, 'sentence')} aligned "
                f"({aligned / total:.1%}), {total - aligned:,} left over"
            )
        return lines


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
