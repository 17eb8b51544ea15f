"""The analyses of Tu et al. (2017) that look further than one score for a system."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fidelign.core.translation import Mark, Marks
from fidelign.metrics.translations import Bleu, Counts, SignedScore, bleu_of
from fidelign.text.words import word_spans

_GROUP, _GROUPS = 10, 7  # source words in a group of lengths; the last group is open


@dataclass(frozen=True)
class SignTest:
    """Lines on which a system is better and worse than a baseline (Collins et al. 2005)."""

    baseline_bleu: float
    better: int
    worse: int
    p: float  # two-sided

    def __str__(self) -> str:
        return (
            f"baseline BLEU {self.baseline_bleu:.2f}; better on {self.better:,} lines and worse on "
            f"{self.worse:,}; sign test p = {self.p:.3g}"
        )


@dataclass(frozen=True)
class LengthGroup:
    """The lines whose sources have about the same number of words."""

    source_words: str
    lines: int
    bleu: float
    length_ratio: float  # of the output to the reference
    baseline_bleu: float | None

    def __str__(self) -> str:
        baseline = "" if self.baseline_bleu is None else f", baseline {self.baseline_bleu:.2f}"
        return (
            f"{self.source_words:>7} source words: {self.lines:6,} lines, "
            f"length ratio {self.length_ratio:.2f}, BLEU {self.bleu:.2f}{baseline}"
        )


@dataclass(frozen=True)
class ErrorRates:
    """Shares of words and of lines that a model marks. They are automatic, not a human's."""

    under_translated_words: float  # source words that look dropped
    under_translated_lines: float
    over_translated_words: float  # output words that look repeated or invented
    over_translated_lines: float

    def __str__(self) -> str:
        return (
            f"under-translated {self.under_translated_words:.1%} of words, "
            f"in {self.under_translated_lines:.1%} of lines; "
            f"over-translated {self.over_translated_words:.1%}, in {self.over_translated_lines:.1%}"
        )


@dataclass(frozen=True)
class TranslationScores:
    """BLEU, chrF and the analyses that were asked for."""

    bleu: SignedScore
    chrf: SignedScore
    sign_test: SignTest | None = None
    oracle_bleu: float | None = None
    by_length: list[LengthGroup] | None = None
    error_rates: dict[str, ErrorRates] | None = None  # the reference's show the false alarms

    def __str__(self) -> str:
        lines = [f"BLEU  {self.bleu}", f"chrF  {self.chrf}"]
        lines += [] if self.oracle_bleu is None else [f"oracle BLEU {self.oracle_bleu:.2f}"]
        lines += map(str, filter(None, [self.sign_test, *(self.by_length or [])]))
        lines += [
            f"{name}, judged by the model: {rates}"
            for name, rates in (self.error_rates or {}).items()
        ]
        return "\n".join(lines)


def sign_test(system: Counts, baseline: Counts) -> SignTest:
    """A line is better if the baseline's corpus BLEU rises when that line alone is exchanged."""
    whole = baseline.sum(0)
    changes = bleu_of(whole - baseline + system) - bleu_of(whole)
    better, worse = int((changes > 1e-11).sum()), int((changes < -1e-11).sum())
    trials, term, tail = better + worse, 1, 0
    for n in range(min(better, worse) + 1):
        tail, term = tail + term, term * (trials - n) // (n + 1)
    return SignTest(float(bleu_of(whole)), better, worse, min(2 * tail / 2**trials, 1.0))


def oracle_bleu(lists: Sequence[Sequence[str]], metric: Bleu) -> float:
    """Each line's candidate is chosen in turn for the best corpus BLEU, until none changes."""
    counts, chosen = [metric.counts(line, own) for line, own in enumerate(lists)], [0] * len(lists)
    whole, changed = np.sum([own[0] for own in counts], 0), True
    while changed:
        changed = False
        for line, own in enumerate(counts):
            options = whole - own[chosen[line]] + own
            scores = bleu_of(options)
            if scores.max() > scores[chosen[line]]:
                chosen[line], changed = int(scores.argmax()), True
                whole = options[chosen[line]]
    return metric.score([own[n] for own, n in zip(lists, chosen, strict=True)])


def by_length(sources: Sequence[str], system: Counts, baseline: Counts | None) -> list[LengthGroup]:
    """BLEU for each group of source lengths that has lines."""
    numbers = ((np.array(list(map(_count_words, sources))) - 1) // _GROUP).clip(0, _GROUPS - 1)
    groups = []
    for number in np.unique(numbers).tolist():
        own, least = numbers == number, number * _GROUP + 1
        name = f"{least}+" if number == _GROUPS - 1 else f"{least}-{least + _GROUP - 1}"
        counts = system[own].sum(0)
        other = None if baseline is None else float(bleu_of(baseline[own].sum(0)))
        ratio = float(counts[0] / max(counts[1], 1))
        groups.append(LengthGroup(name, int(own.sum()), float(bleu_of(counts)), ratio, other))
    return groups


def error_rates(
    sources: Sequence[str], targets: Sequence[str], marks: Sequence[Marks]
) -> ErrorRates:
    """From each pair's marks."""

    def shares(texts: Sequence[str], own: list[list[Mark]]) -> tuple[float, float]:
        marked = sum(_count_words(mark.text) for line in own for mark in line)
        return marked / max(sum(map(_count_words, texts)), 1), sum(map(bool, own)) / len(own)

    under = shares(sources, [each.dropped for each in marks])
    return ErrorRates(*under, *shares(targets, [each.repeated + each.invented for each in marks]))


def _count_words(text: str) -> int:
    return sum(any(map(str.isalnum, text[start:end])) for start, end in word_spans(text))
