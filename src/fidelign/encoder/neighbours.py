"""A dictionary for two texts from an encoder's table of token vectors, with no pass through it."""

import re
from collections import Counter
from collections.abc import Sequence

import torch

from fidelign.encoder.model import Encoder

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]{2,30}")
_MOST_WORDS = 4000  # the commonest of each side
_SAMPLE = 5000  # sentences
_CROWD = 10  # neighbours, by which a word that is near to everything is marked down
LEAST_MARGIN = 0.05  # chosen on the development sets


def likely_translations(
    encoder: Encoder, source: Sequence[str], target: Sequence[str]
) -> list[tuple[str, str]]:
    """Each word with its nearest in the other text, by CSLS (Conneau et al. 2018)."""
    words = _commonest(source), _commonest(target)
    if min(map(len, words)) < _CROWD:
        return []
    own, theirs = (
        torch.nn.functional.normalize(vectors - vectors.mean(0))
        for vectors in map(encoder.look_up, words)
    )
    cosines = own @ theirs.T
    crowds = [cosines.topk(_CROWD, side).values.mean(side, keepdim=True) for side in (0, 1)]
    margins = cosines.sub_(crowds[0] / 2).sub_(crowds[1] / 2)
    best = (margins == margins.amax(0, True)) | (margins == margins.amax(1, True))
    return [
        (words[0][a], words[1][b]) for a, b in (best & (margins > LEAST_MARGIN)).nonzero().tolist()
    ]


def _commonest(sentences: Sequence[str]) -> list[str]:
    counts = Counter(_WORD.findall(" ".join(sentences[:: len(sentences) // _SAMPLE + 1])))
    return [word for word, _ in counts.most_common(_MOST_WORDS)]
