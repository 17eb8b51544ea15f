"""BLEU and chrF, through sacrebleu."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from fidelign.core.spacing import is_unspaced

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class SignedScore:
    """A score, and the sacrebleu signature that reproduces it."""

    score: float
    signature: str

    def __str__(self) -> str:
        return f"{self.score:.2f}  {self.signature}"


class Bleu:
    """BLEU against fixed references, each a list of lines. A corpus's counts are its lines' sum."""

    def __init__(
        self,
        references: Sequence[Sequence[str]],
        lowercase: bool = False,
        tokenize: str | None = None,
    ) -> None:
        tokenize = tokenize or _tokenizer(references[0])
        self._metric = BLEU(
            lowercase=lowercase, tokenize=tokenize, force=True, references=references
        )

    def counts(self, line: int, hypotheses: Sequence[str]) -> Counts:
        """[hypotheses, 10]: the two lengths, then the matched and all n-grams of each order."""
        metric = self._metric
        assert metric._ref_cache
        words = map(metric._preprocess_segment, hypotheses)
        return np.array(
            [metric._compute_segment_statistics(each, metric._ref_cache[line]) for each in words]
        )

    def line_counts(self, hypotheses: Sequence[str]) -> Counts:
        """The same, for one hypothesis of each line."""
        return np.vstack([self.counts(line, [text]) for line, text in enumerate(hypotheses)])

    def score(self, hypotheses: Sequence[str]) -> float:
        """Of one hypothesis for each line."""
        return self.signed(hypotheses).score

    def signed(self, hypotheses: Sequence[str]) -> SignedScore:
        """The same, with its signature."""
        score = self._metric.corpus_score(hypotheses, None).score
        return SignedScore(score, str(self._metric.get_signature()))


def bleu_of(counts: Counts) -> NDArray[np.float64]:
    """BLEU for each row of counts [..., 10] at once. Unlike sacrebleu's, it is not smoothed."""
    length, wanted = counts[..., 0].clip(1e-9), counts[..., 1]
    precisions = counts[..., 2:6].clip(1e-30) / counts[..., 6:].clip(1e-9)
    bleu: NDArray[np.float64] = np.exp(
        np.log(precisions).mean(-1) + np.minimum(1 - wanted / length, 0)
    )
    return 100 * bleu


def chrf(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], lowercase: bool
) -> SignedScore:
    """Of one hypothesis for each line."""
    metric = CHRF(lowercase=lowercase)
    return SignedScore(
        metric.corpus_score(hypotheses, references).score, str(metric.get_signature())
    )


def sentence_chrf(hypothesis: str, reference: str) -> float:
    """Of one line, from 0 to 100."""
    return float(CHRF().sentence_score(hypothesis, [reference]).score)


def _tokenizer(reference: Sequence[str]) -> str:
    """13a splits at spaces, which makes BLEU meaningless for Chinese, Japanese and Thai."""
    sample = "".join(reference[:: max(1, len(reference) // 200)]).replace(" ", "")
    kana_or_thai = sum("\u3040" <= c <= "\u30ff" or "\u0e00" <= c <= "\u0e7f" for c in sample)
    if kana_or_thai > len(sample) / 5:
        return "char"
    return "zh" if sum(map(is_unspaced, sample)) > len(sample) / 3 else "13a"
