"""A corpus in a temporary file, from which blocks of it are read in a random order."""

import hashlib
import random
from array import array
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np

from fidelign.core.corpus import SentencePair
from fidelign.core.sampling import MOST_DEV, has_text
from fidelign.neural.literals import tidy

Texts = list[tuple[str, str]]

_RUN = 1 << 14  # bytes of neighbouring pairs, which always fall in one block
_BLOCK = 512  # runs, which are in memory at once
_HELD_OUT_SHARE = 0.02


class Spool:
    """The pairs that have text on both sides, less any that are held out."""

    def __init__(
        self, pairs: Iterable[SentencePair], file: BinaryIO, seed: int, hold_out: bool
    ) -> None:
        self._file, self._seed, self._starts = file, seed, array("q", [0])
        self._digest = hashlib.blake2b(digest_size=16)
        self.count = self.size = 0  # pairs and bytes
        chance, sample = random.Random(seed), list[tuple[str, str]]()
        for seen, pair in enumerate(usable(pairs)):
            if hold_out and seen < MOST_DEV:
                sample.append(pair)
                continue
            if hold_out and (place := int(chance.random() * (seen + 1))) < MOST_DEV:
                sample[place], pair = pair, sample[place]
            self._add(pair)
        chance.shuffle(sample)
        wanted = max(round(_HELD_OUT_SHARE * (self.count + len(sample))), 1)
        self.held_out = sample[:wanted]
        for pair in sample[wanted:]:
            self._add(pair)
        self._starts.append(self.size)

    @property
    def digest(self) -> str:
        """The same whenever the pairs are."""
        return self._digest.hexdigest()

    @property
    def blocks(self) -> int:
        """How many make an epoch."""
        return -(-(len(self._starts) - 1) // _BLOCK)

    def read(self, epoch: int, block: int) -> Texts:
        """One block. Each epoch divides the corpus anew."""
        runs = np.random.default_rng([self._seed, epoch]).permutation(len(self._starts) - 1)
        texts = []
        for run in runs[block :: self.blocks]:
            self._file.seek(self._starts[run])
            lines = self._file.read(self._starts[run + 1] - self._starts[run]).decode().split("\n")
            texts += list(zip(lines[:-1:2], lines[1::2], strict=True))
        return texts

    def _add(self, pair: tuple[str, str]) -> None:
        if self.size >= self._starts[-1] + _RUN:
            self._starts.append(self.size)
        data = f"{pair[0]}\n{pair[1]}\n".encode()
        self._digest.update(data)
        self.size += self._file.write(data)
        self.count += 1


def usable(pairs: Iterable[SentencePair]) -> Iterable[tuple[str, str]]:
    """The pairs with text on both sides, tidied."""
    return ((tidy(pair.source), tidy(pair.target)) for pair in pairs if has_text(pair))
