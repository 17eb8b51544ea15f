"""The file in a model folder that tells which pairs the model has learnt from, by checksums."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from fidelign.core.corpus import SentencePair
from fidelign.core.files import Outputs

_NAME, _TYPE = "pairs.checksums", np.dtype("<u4")


def _checksum(source: str, target: str) -> int:
    return crc32("".join(f"{source}\0{target}".split()).encode(errors="replace"))


class Recorder:
    """Notes the pairs of a stream as they pass."""

    def __init__(self) -> None:
        self._found = array("I")

    def watch(self, pairs: Iterable[SentencePair]) -> Iterator[SentencePair]:
        """The same pairs."""
        for pair in pairs:
            self._found.append(_checksum(pair.source, pair.target))
            yield pair

    def save(self, folder: Path) -> None:
        """In order, and each once."""
        with Outputs() as outputs, outputs.binary(folder / _NAME) as stream:
            stream.write(np.unique(self._found).astype(_TYPE).tobytes())


class LearntPairs:
    """Without the file, it holds none."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _NAME

    def __contains__(self, pair: object) -> bool:
        assert isinstance(pair, tuple)
        wanted = np.uint32(_checksum(*pair))
        at = self._checksums.searchsorted(wanted)
        return bool(at < len(self._checksums) and self._checksums[at] == wanted)

    @cached_property
    def _checksums(self) -> np.ndarray:
        return np.fromfile(self._path, _TYPE) if self._path.exists() else np.zeros(0, _TYPE)
