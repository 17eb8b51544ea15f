"""BLEU and chrF, through sacrebleu."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from fidelign.core.spacing import is_unspaced


@dataclass(frozen=True)
class SignedScore:
    """A score, and the sacrebleu signature that reproduces it."""

    score: float
    signature: str

    def __str__(self) -> str:
        return f"{self.score:.2f}  {self.signature}"


@dataclass(frozen=True)
class TranslationScores:
    """Corpus-level scores, from 0 to 100."""

    bleu: SignedScore
    chrf: SignedScore

    def __str__(self) -> str:
        return f"BLEU  {self.bleu}\nchrF  {self.chrf}"


def score_translations(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], lowercase: bool = False
) -> TranslationScores:
    """Score lines against one list of lines for each reference."""

    def signed(metric: Metric) -> SignedScore:
        score = metric.corpus_score(hypotheses, references).score
        return SignedScore(score, str(metric.get_signature()))

    bleu = BLEU(lowercase=lowercase, tokenize=_tokenizer(references[0]), force=True)
    return TranslationScores(signed(bleu), signed(CHRF(lowercase=lowercase)))


def _tokenizer(reference: Sequence[str]) -> str:
    """13a splits at spaces, which makes BLEU meaningless for Chinese, Japanese and Thai."""
    sample = "".join(reference[:: max(1, len(reference) // 200)]).replace(" ", "")
    kana_or_thai = sum("\u3040" <= c <= "\u30ff" or "\u0e00" <= c <= "\u0e7f" for c in sample)
    if kana_or_thai > len(sample) / 5:
        return "char"
    return "zh" if sum(map(is_unspaced, sample)) > len(sample) / 3 else "13a"
