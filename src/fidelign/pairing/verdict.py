"""What aligning a candidate shows, and how sure that makes us."""

import math
from collections.abc import Collection
from typing import Literal, NamedTuple

from fidelign.pairing.trial import Trial

Clue = Literal["name", "hreflang", "link"]
UNRELATED = "seem unrelated: they are not translations of each other"


class Likeness(NamedTuple):
    """A cosine of content, and its logarithm over that of the best rival and of the next few."""

    similarity: float
    lead: float
    margin: float


_NEUTRAL = Likeness(0.4, 0.1, 0.4)  # says little either way
UNLIKE = Likeness(0.0, -0.7, -0.3)  # of documents that are not among each other's neighbours
_MOST_ALIKE = Likeness(0.7, 0.7, 1.0)
FEW = 5  # documents on a side, among which the nearest is near only half by merit
_BACKING = 0.3  # of one text must align, for a name or hreflang to be believed outright
_OUTDONE = -0.25  # a lead under which the content clearly prefers other documents
_WHOLE, _FIRM = 0.9, 0.3  # the share and the firmness of an alignment that needs no other support


def tempered(likeness: Likeness, documents: int) -> Likeness:
    """Within bounds, and nearer to neutral when there were few documents to choose from."""
    trust = documents / (documents + FEW)
    values = zip(likeness, UNLIKE, _MOST_ALIKE, _NEUTRAL, strict=True)
    return Likeness(
        *(
            trust * min(max(own, low), high) + (1 - trust) * usual
            for own, low, high, usual in values
        )
    )


def confidence(trial: Trial, clues: Collection[Clue], likeness: Likeness | None) -> float:
    """The chance that the documents are translations."""
    similarity, lead, margin = likeness or _NEUTRAL
    # A logistic model, fitted on the development sets with their names hidden.
    odds = (
        -15.8
        + 8.6 * trial.covered[0]
        + 1.9 * trial.covered[1]
        + 3.3 * min(trial.firmness, 0.8)
        + 0.8 * math.log(min(trial.beads, 60) + 1)
        + 7.6 * similarity
        + 5.0 * lead
        + 1.7 * margin
    )
    odds += sum(2.5 if clue == "link" else 4 for clue in clues)
    if trial.odds < 0 or not trial.beads:
        odds = min(odds, -1)
    elif set(clues) - {"link"} and _bears_out(trial, lead):
        odds = max(odds, 1 if len(clues) == 1 else 4)
    return 1 / (1 + math.exp(-odds))


def _bears_out(trial: Trial, lead: float) -> bool:
    """Whether a name or ``hreflang`` is believed, though the odds are against it."""
    if trial.odds == math.inf:
        return True
    if lead < _OUTDONE:
        return trial.covered[0] >= _WHOLE and trial.firmness >= _FIRM
    return trial.covered[1] >= _BACKING


def reason(trial: Trial, clues: Collection[Clue]) -> str:
    """The evidence in words."""
    words = {
        "name": "the names match",
        "hreflang": "the pages link to each other as translations",
        "link": "one page offers the other in its language",
    }
    parts = [text for clue, text in words.items() if clue in clues] or ["the content matches"]
    if trial.structure is not None:
        parts.append(f"{trial.structure:.0%} of the structure is the same")
    parts.append(f"{sum(trial.covered) / 2:.0%} of the text aligns")
    if trial.untranslated:
        parts.append(f"{trial.untranslated:,} of {trial.beads:,} sentence pairs are untranslated")
    return "; ".join(parts)


def objection(trial: Trial, other: str, chance: float, failure: str) -> str:
    """Why a candidate is no pair."""
    if failure:
        return f"aligning it with {other} failed: {failure}"
    if chance >= 0.5:
        return f"it matches {other}, which has a better partner"
    if trial.structure is not None and not trial.beads:
        return f"only {trial.structure:.0%} of its structure is that of {other}"
    return f"it and {other} {UNRELATED}"
