"""From the evidence, each pair's score, and what is most amiss with it."""

from collections.abc import Sequence

import numpy as np

from fidelign.core.corpus import Languages
from fidelign.filtering.evidence import Evidence, Pair
from fidelign.filtering.keys import letters
from fidelign.filtering.side import Values
from fidelign.lexical.judge import shipped
from fidelign.sentences.untranslated import is_prose
from fidelign.text.codes import are_variants

_SIDES = ("source", "target")
_CERTAIN, _LIKELY = -4.0, -0.3  # the log-odds that a plain fault allows at most
_ADEQUACY = 0.8  # log-odds for each standard deviation


def judge(
    pairs: Sequence[Pair], evidence: Evidence, languages: Languages, adequacy: Values | None = None
) -> tuple[Values, list[str]]:
    """Log-odds of being good, and each pair's likeliest fault, even if it has none."""
    source, target = evidence.features
    network = shipped(__package__, encoded="summaries" in source)
    odds = (network.odds(evidence.rows()) + network.odds(evidence.rows(turned=True))) / 2
    if adequacy is not None:
        low, usual, high = np.nanquantile(np.append(adequacy, 0), [0.5, 0.7, 0.9])
        odds = odds + _ADEQUACY * np.nan_to_num(
            (adequacy - usual) / (high - low + 1e-6) + 0.5
        ).clip(-4, 1)
    copied = np.minimum(source["copied"], target["copied"])
    copies = np.zeros(len(pairs), bool)
    for number in np.flatnonzero(copied > 0.6).tolist() if not are_variants(languages) else ():
        copies[number] = letters(pairs[number][0]) == letters(pairs[number][1]) and is_prose(
            pairs[number][0]
        )
    sides = list(zip(_SIDES, evidence.features, strict=True))
    plain = [
        *(
            (np.array([not pair[n].strip() for pair in pairs]), f"empty: there is no {name}")
            for n, name in enumerate(_SIDES)
        ),
        *((own["broken"] > 0, f"garbled: the {name} has broken characters") for name, own in sides),
        (copies, "untranslated: both sides have the same text"),
    ]
    changed = source["changed numbers"] > 0
    for faulty, most in [*((faulty, _CERTAIN) for faulty, _ in plain), (changed, _LIKELY)]:
        odds = np.where(faulty, most - np.logaddexp(0, most - odds), odds)
    fits = source["explained against the usual"] + target["explained against the usual"] > -0.5
    faults = [
        *plain,
        (copied > 0.75, "untranslated: both sides have nearly the same words"),
        *((_is_gibberish(own), f"garbled: the {name} is hardly words") for name, own in sides),
        *(
            (_is_foreign(own), f"wrong language: the {name} is not in {tag}")
            for (name, own), tag in zip(sides, languages, strict=True)
        ),
        (changed & fits, "numbers differ: each side has one that the other lacks"),
        *(
            (own["longer than usual"] > 1.6, f"misaligned: the {name} is much longer")
            for name, own in sides
        ),
        (np.ones(len(pairs), bool), "misaligned: the words do not translate each other"),
    ]
    first = np.argmax([faulty for faulty, _ in faults], axis=0)
    return odds, [faults[number][1] for number in first.tolist()]


def _is_foreign(own: dict[str, Values]) -> Values:
    by_identifier = (own["rival's lead"] > 0.6) & (own["rival's lead by word"] > 0.4)
    return np.asarray(by_identifier | (own["foreign words"] > 1))


def _is_gibberish(own: dict[str, Values]) -> Values:
    unknown = (own["strange"] > 0.7) & (own["rival's lead by word"] < 0.4) & (own["size"] > 0.6)
    return np.asarray((own["letters"] < 0.25) | unknown & (own["expected"] < 0.05))
