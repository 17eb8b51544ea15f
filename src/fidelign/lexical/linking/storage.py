"""A word model in one safetensors file."""

import json
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from fidelign.core.errors import InputError
from fidelign.lexical.linking.arrays import JUMPS
from fidelign.lexical.linking.model import Counts
from fidelign.lexical.linking.traits import CLASSES
from fidelign.lexical.ragged import Places, Ragged

_FORMAT, _VERSION = "fidelign-words", "1"
_SIDES = ("source", "target")


class Learnt(NamedTuple):
    """Each language's words and how often they occurred, and the counts of their links."""

    words: tuple[list[str], list[str]]
    occurrences: tuple[Places, Places]
    counts: Counts

    def extended(self, source: list[str], target: list[str]) -> "Learnt":
        """With new words after the known ones."""
        more = len(source) - len(self.words[0]), len(target) - len(self.words[1])
        (partners, starts), links, jumps, linked = self.counts
        return Learnt(
            (source, target),
            (np.pad(self.occurrences[0], (0, more[0])), np.pad(self.occurrences[1], (0, more[1]))),
            Counts(
                Ragged(partners, np.pad(starts, (0, more[0]), "edge")),
                links,
                jumps,
                (
                    np.pad(linked[0], ((0, 0), (0, more[1]))),
                    np.pad(linked[1], ((0, 0), (0, more[0]))),
                ),
            ),
        )


def write_model(learnt: Learnt, stream: BinaryIO) -> None:
    """The words are JSON, in an array of bytes."""
    (partners, starts), links, jumps, linked = learnt.counts
    arrays: dict[str, np.ndarray] = {"partners": partners, "starts": starts, "links": links}
    arrays["words"] = np.frombuffer(json.dumps(learnt.words).encode(), np.uint8)
    for n, side in enumerate(_SIDES):
        arrays |= {
            f"{side}.occurrences": learnt.occurrences[n],
            f"{side}.jumps": jumps[n],
            f"{side}.linked": linked[1 - n],
        }
    stream.write(save(arrays, {"format": f"{_FORMAT} {_VERSION}"}))


def read_model(path: Path) -> Learnt:
    """It is checked, since the kernels trust their arrays."""
    if not path.is_file():
        raise InputError(
            f"{path} is not a file. Make a word model with: fidelign words --save-model"
        )
    try:
        with safe_open(path, "numpy") as file:
            name, _, version = (file.metadata() or {}).get("format", "").partition(" ")
            if name == _FORMAT and version != _VERSION:
                raise InputError(f"{path} was written by a newer Fidelign. Upgrade to open it")
            get = file.get_tensor
            source, target = json.loads(get("words").tobytes())
            occurrences, jumps, linked = (
                (get(f"source.{key}"), get(f"target.{key}"))
                for key in ("occurrences", "jumps", "linked")
            )
            (partners, starts), links = Ragged(get("partners"), get("starts")), get("links")
        sizes = len(source), len(target)
        if not (
            (len(set(source)), len(set(target))) == sizes == tuple(map(len, occurrences))
            and [each.shape for each in linked] == [(2, size) for size in sizes]
            and {each.shape for each in jumps} == {(3, CLASSES + 1, JUMPS)}
            and (len(starts), starts[0], starts[-1], len(links))
            == (sizes[0] + 1, 0, len(partners), len(partners))
            and (np.diff(starts) >= 0).all()
            and ((partners >= 0) & (partners < sizes[1]) & (links > 0)).all()
        ):
            raise ValueError("its parts do not fit together")
    except (SafetensorError, OSError, ValueError, TypeError) as error:
        raise InputError(f"{path} is not a whole word model: {error}") from None
    return Learnt(
        (source, target), occurrences, Counts(Ragged(partners, starts), links, jumps, linked[::-1])
    )
