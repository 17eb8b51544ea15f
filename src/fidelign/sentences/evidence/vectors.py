"""What an encoder says: which tokens have like vectors, and whether the two sides' sums agree.

Each sentence is encoded once, alone. Like tokens are scored as links, so their places count too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from fidelign.encoder.model import Encoder
from fidelign.lexical.characters import length_before
from fidelign.lexical.ragged import Places, Scores, expand, offsets
from fidelign.sentences.evidence import links
from fidelign.sentences.evidence.link_kernels import Links, Tokens
from fidelign.sentences.lattice import Path

# These were chosen on the development sets.
TEMPERATURE = 0.04  # of cosines
MISS = 0.5  # the chance that a token has no like one
LEAST_LIFT = 0.3
_REFERENCE = 1000  # tokens of the other side, which say what likeness chance gives


class _Side(NamedTuple):
    tokens: Tokens
    vectors: torch.Tensor  # [token, width], centred and of length 1


def features(
    encoder: Encoder,
    sentences: tuple[Sequence[str], Sequence[str]],
    ends: tuple[Places, Places],
    shortlist: Path,
) -> dict[str, Scores]:
    """Features of two-sided beads, by the names of their weights. Their values are chances."""
    window = links.Window.around(shortlist.beads)
    beads = window.local(shortlist.beads)
    source = _encode(encoder, sentences[0], ends[0], window.source, beads[:, :2])
    target = _encode(encoder, sentences[1], ends[1], window.target, beads[:, 2:])
    found = _link(source, target, links.reach(beads, len(source.tokens.ends) - 1))
    scores = links.score(source.tokens, target.tokens, found, beads, beads[shortlist.values > 0.5])
    cosines = (_sums(source, beads[:, :2]) * _sums(target, beads[:, 2:])).sum(1).numpy()
    return {
        "token_vectors": scores,
        "sentence_vectors": cosines - np.average(cosines, weights=shortlist.values),
    }


def _encode(
    encoder: Encoder, sentences: Sequence[str], ends: Places, window: slice, spans: Places
) -> _Side:
    """The tokens of a window's sentences. One that lies in none of the spans has none."""
    ends = ends[window.start : window.stop + 1] - ends[window.start]
    numbers = np.unique(expand(spans[:, 0], spans[:, 1])[1])
    texts = [sentences[window.start + number] for number in numbers]
    encoded = encoder.encode(texts)
    counts, places = np.zeros(len(ends) - 1, np.int64), []
    for number, text, bounds in zip(numbers, texts, encoded.bounds, strict=True):
        counts[number] = len(bounds)
        middles = length_before(text[: bounds.max(initial=0)])[bounds].mean(axis=1)
        places.append(np.minimum(ends[number] + middles, ends[number + 1]))
    vectors = torch.nn.functional.normalize(encoded.vectors - encoded.vectors.mean(0))
    return _Side(Tokens(offsets(counts), np.concatenate(places), ends), vectors)


def _link(source: _Side, target: _Side, reach: Places) -> Links:
    """A link's lift is exp(cosine / temperature), over the token's mean of that with any token."""
    starts, within = source.tokens.starts, target.tokens.starts[reach]
    source_mass, target_mass = _mass(source, target), _mass(target, source)
    blocks = []
    for sentence in np.flatnonzero(np.diff(starts)):
        own, theirs = slice(*starts[sentence : sentence + 2]), slice(*within[sentence])
        likeness = _likeness(source.vectors[own], target.vectors[theirs])
        source_mass[own] += likeness.sum(1)
        target_mass[theirs] += likeness.sum(0)
        blocks.append((own, theirs, likeness))

    sources, targets = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    strengths = [np.empty(0, np.float32)]
    for own, theirs, likeness in blocks:
        least = np.minimum(source_mass[own, None], target_mass[theirs]) * (LEAST_LIFT / _REFERENCE)
        rows, columns = np.nonzero(likeness > least)
        sources.append(own.start + rows)
        targets.append(theirs.start + columns)
        strengths.append(likeness[rows, columns])
    bounds = np.searchsorted(np.concatenate(sources), np.arange(len(source_mass) + 1))
    return Links(
        np.column_stack([bounds[:-1], bounds[1:]]),
        np.concatenate(targets).astype(np.int32),
        np.concatenate(strengths),
        _traits(source_mass),
        _traits(target_mass),
    )


def _traits(mass: Scores) -> Scores:
    shares = _REFERENCE * (1 - MISS) / np.maximum(mass, 1e-6)
    return np.column_stack([shares, np.ones_like(mass), np.full_like(mass, MISS)])


def _likeness(first: torch.Tensor, second: torch.Tensor) -> Scores:
    return np.asarray((first @ second.T).div_(TEMPERATURE).exp_().numpy())


def _mass(own: _Side, other: _Side) -> Scores:
    """Each token's summed likeness to the reference: tokens from all through the other side."""
    reference = other.vectors[:: len(other.vectors) // _REFERENCE + 1]
    sums = [_likeness(part, reference).sum(1) for part in own.vectors.split(4096)]
    return np.asarray(np.concatenate(sums) * _REFERENCE / max(len(reference), 1), np.float32)


def _sums(side: _Side, spans: Places) -> torch.Tensor:
    """[span, width]: the direction of the sum of each span's vectors."""
    counts = torch.from_numpy(np.diff(side.tokens.starts))
    sentences = torch.zeros(len(counts) + 1, side.vectors.shape[1])
    running = sentences.index_add_(0, torch.repeat_interleave(counts) + 1, side.vectors).cumsum(0)
    return torch.nn.functional.normalize(running[spans[:, 1]] - running[spans[:, 0]])
