"""Choosing among the translations that a term was seen with."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_LEAST_SHARE = 0.05  # of the best translation's count, for any other to be listed
_RIVAL = 0.34  # the share at which something suspect is taken seriously
_FEW = 0.1  # whole matches, as a share of the best partial one, that may be mere noise


class Seen(NamedTuple):
    """A translation, by its number among those of all terms, and how often it was seen."""

    number: int
    words: str
    stems: str
    times: int
    partial: bool
    is_function: bool
    is_copy: bool  # of the term


def choose(seen: Iterable[Seen]) -> list[tuple[Seen, float]]:
    """From a term's translations, most frequent first: those worth listing, with probabilities."""
    families = defaultdict[tuple[str, bool], list[Seen]](list)
    for each in seen:
        families[each.stems, each.partial].append(each)
    ranked = sorted(map(_merged, families.values()), key=lambda one: (-one.times, one.is_function))
    whole = [each for each in ranked if not each.partial]
    if not whole or whole[0].times == 1 < _FEW * ranked[0].times:
        whole = [each for each in ranked if each.partial]
    total, best = sum(each.times for each in whole), whole[0]
    chosen = [best]
    for each in whole[1:]:
        if each.times < _LEAST_SHARE * best.times or each.times == 1 < best.times:
            break
        if not any(_is_stray(each, better) for better in chosen):
            chosen.append(each)
    return [(each, each.times / total) for each in chosen]


def _merged(forms: list[Seen]) -> Seen:
    """Inflected forms count for the shortest that is not rare among them."""
    if len(forms) == 1:
        return forms[0]
    usual = (each for each in forms if each.times >= _RIVAL * forms[0].times)
    plainest = min(usual, key=lambda each: len(each.words))
    return plainest._replace(times=sum(each.times for each in forms))


def _is_stray(one: Seen, better: Seen) -> bool:
    """A function word, a part of a better translation or, if rare, that with more, or a copy."""
    if better.is_function:
        return False
    is_suspect = one.is_copy or better.stems in one.stems
    is_part = one.stems in better.stems
    return one.is_function or is_part or (is_suspect and one.times < _RIVAL * better.times)
