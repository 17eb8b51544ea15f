"""Capitals: the forms that the phrase table keeps, and the capitals that a source passes on."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.corpus import Text
from fidelign.lexical.ragged import Ids, Scores

STOPS = frozenset(".!?")


def usual_forms(text: Text) -> tuple[Ids, Scores]:
    """Each token's form without the capitals that it owes to its place; and whether it is unusual.

    A word that starts a sentence, or is in capitals, is given its commonest form elsewhere.
    """
    forms = text.written.values
    opens, commonest = _openings(text)
    usual = commonest[text.word_of[forms]]
    is_plain = np.array([form.islower() or form.istitle() for form in text.forms])
    forms = np.where(opens | ~is_plain[forms], usual, forms)
    return forms, (forms != usual).astype(np.float32)


def doubtful_forms(text: Text) -> frozenset[str]:
    """Those with a capital that their word mostly lacks, or that only ever started a sentence."""
    opens, commonest = _openings(text)
    inside = np.bincount(text.written.values[~opens], minlength=len(text.forms))
    doubtful = (commonest[text.word_of] != np.arange(len(inside))) | (inside == 0)
    return frozenset(filter(str.istitle, compress(text.forms, doubtful)))


def _openings(text: Text) -> tuple[NDArray[np.bool_], Ids]:
    """Whether each token starts a sentence, and each word's commonest form elsewhere."""
    forms, starts = text.written
    opens = np.roll(np.array([form in STOPS for form in text.forms])[forms], 1)
    opens[starts[:-1]] = True
    votes = np.bincount(forms, np.where(opens, 1e-3, 1), len(text.forms))
    order = np.lexsort((votes, text.word_of))
    commonest = np.zeros(len(text.words), np.int32)
    commonest[text.word_of[order]] = order
    return opens, commonest


def capital_share(text: Text) -> float:
    """Among the sentences that start with a letter that has case, those that have a capital."""
    firsts = np.bincount(text.written.values[text.written.starts[:-1]], minlength=len(text.forms))
    upper, lower = (
        int(firsts @ [test(form[0]) for form in text.forms]) for test in (str.isupper, str.islower)
    )
    return upper / max(upper + lower, 1)


def capitalised(word: str) -> str:
    """A word such as iPhone stays as it is.

    >>> capitalised("l'"), capitalised("iPhone")
    ("L'", 'iPhone')
    """
    letters = word.lstrip("_")
    return word.replace(letters[:1], letters[:1].title(), 1) if word.islower() else word
