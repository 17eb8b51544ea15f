"""What commas say: where one side starts a new sentence in a bead, the other tends to pause."""

import numpy as np

from fidelign.lexical.ragged import Places, Scores
from fidelign.lexical.stems import Layout
from fidelign.sentences.evidence import kernels

_NAMES = ("boundary_at_pause", "boundary_at_boundary", "missing_pauses")
_ENOUGH = 0.5  # pauses in a sentence. A text with fewer says less by having none


def features(layouts: tuple[Layout, Layout], beads: Places) -> dict[str, Scores]:
    """Features of two-sided beads, by the names of their weights."""
    found = np.zeros((len(_NAMES), len(beads)), np.float32)
    spans = beads[:, :2].copy(), beads[:, 2:].copy()
    for side, (ends, _, pauses) in enumerate(layouts):
        own = np.searchsorted(pauses, ends[spans[side]])
        per_sentence = len(pauses) / (len(ends) - 1)
        found += min(per_sentence / _ENOUGH, 1) * kernels.face_boundaries(
            spans[1 - side], layouts[1 - side].ends, spans[side], ends, own, pauses
        )
    return dict(zip(_NAMES, found, strict=True))
