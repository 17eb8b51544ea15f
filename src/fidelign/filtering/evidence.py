"""All the features of a shard's pairs."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fidelign.core.corpus import Languages
from fidelign.filtering.languages import language
from fidelign.filtering.meaning import meaning
from fidelign.filtering.side import Features, Side, Values
from fidelign.filtering.surface import numbers, surface
from fidelign.lexical.corpus import number_pairs
from fidelign.lexical.ragged import Places

if TYPE_CHECKING:
    from fidelign.encoder.model import Encoder

Pair = tuple[str, str]


class Evidence(NamedTuple):
    """Each side's features."""

    features: tuple[Features, Features]

    def rows(self, turned: bool = False) -> Values:
        """A row for each pair, precise enough that no score depends on how BLAS adds."""
        sides = self.features[:: -1 if turned else 1]
        return np.array([values for side in sides for values in side.values()], float).T


def gather_evidence(
    pairs: Sequence[Pair],
    keys: Places,
    languages: Languages,
    pool: Executor,
    encoder: "Encoder | None" = None,
) -> Evidence:
    """Of pairs with one key, only the first is learnt from, or they would vouch for each other."""
    _, firsts, copies = np.unique(keys, return_index=True, return_inverse=True)
    distinct = [pairs[number] for number in firsts.tolist()]
    texts = [pair[0] for pair in distinct], [pair[1] for pair in distinct]
    source, target = map(Side, number_pairs(distinct, False))
    features = meaning(source, target, pool)
    for n, (side, other) in enumerate(((source, target), (target, source))):
        found = language(side, other, languages[n])
        features[n].update(found | surface(side, texts[n], texts[1 - n]))
    if encoder:
        from fidelign.filtering.vectors import likeness

        for n, found in enumerate(likeness(encoder, *texts)):
            features[n].update(found)
    counted = numbers([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    first, second = (
        {name: values[copies] for name, values in features[n].items()} | counted[n] for n in (0, 1)
    )
    return Evidence((first, second))
