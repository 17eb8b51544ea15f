"""Alignments that stay on disk until they are asked for."""

from collections.abc import Sequence
from typing import overload

from fidelign.core.alignment import Alignment
from fidelign.formats.packed import unpack_alignment
from fidelign.jobs.batches.checkpoint import Checkpoint


class StoredAlignments(Sequence[Alignment]):
    """Some of a checkpoint's bodies."""

    def __init__(self, checkpoint: Checkpoint, bodies: Sequence[int]) -> None:
        self._checkpoint, self._bodies = checkpoint, bodies

    def __len__(self) -> int:
        return len(self._bodies)

    @overload
    def __getitem__(self, index: int) -> Alignment: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Alignment]: ...
    def __getitem__(self, index: int | slice) -> Alignment | Sequence[Alignment]:
        if isinstance(index, slice):
            return StoredAlignments(self._checkpoint, self._bodies[index])
        return unpack_alignment(self._checkpoint.body(self._bodies[index]))
