"""A batch that finds finished work item by item, so that one changed document redoes one pair.

An ordinary batch knows whole shards, and a document that grows moves the bounds of all of them.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence

from fidelign.core.progress import log
from fidelign.core.version import VERSION
from fidelign.jobs.batches.batch import Batch, Done, Item, Settings
from fidelign.jobs.batches.checkpoint import Result
from fidelign.jobs.documents.aligning import Aligning
from fidelign.options.batch import BatchOptions

_COMPANY = 0.25  # of a shard: so much text is aligned together, if the collection has it


class IncrementalBatch(Batch):
    """For reading, indexing and aligning documents."""

    def __init__(self, options: BatchOptions) -> None:
        super().__init__(options)
        self._asked, self._used = Counter[bytes](), list[int]()

    def map(
        self,
        doing: str,
        function: Callable[[Settings, list[Item], int], list[Done]],
        settings: Settings,
        sizes: Sequence[float],
        load: Callable[[int], Item],
        here: bool = False,
    ) -> list[Result]:
        """As ``Batch.map``. Pairs learn from each other, so a few new ones get company."""
        aligns = isinstance(settings, tuple) and isinstance(settings[0], Aligning)
        start = f"{VERSION} {function.__name__} {_lasting(settings)!a}"
        keys = [self._key(start, load(number)) for number in range(len(sizes))]
        known = {n: found[0] for n, key in enumerate(keys) if (found := self.checkpoint.get(key))}
        if aligns and 2 * sum(sizes[number] for number in known) < sum(sizes):
            known = {}  # the new text has much to teach the old, which costs less than it does
        if known:
            log.info(f"{doing}: {len(known):,} of {len(sizes):,} are unchanged")
        if new := [number for number in range(len(sizes)) if number not in known]:
            room = _COMPANY - sum(sizes[number] for number in new) if aligns else 0
            run = sorted(new + _company(known, keys, sizes, room))
            own_sizes = [sizes[number] for number in run]
            results = super().map(
                doing, function, settings, own_sizes, lambda n: load(run[n]), here
            )
            done = dict(zip(run, results, strict=True))
            self.checkpoint.split(
                {each.body: None if n in known else keys[n] for n, each in done.items()}
            )
            known = done | known
        # A failure may be for want of memory, so the next run tries again.
        self._used += [each.body for each in known.values() if "error" not in each.facts]
        return [known[number] for number in range(len(sizes))]

    def forget_unused(self) -> None:
        """Remove the work on documents that have changed or gone."""
        self.checkpoint.keep_only(self._used)

    def _key(self, start: str, item: Item) -> bytes:
        """The search may align a pair again, once it knows more words. Each time has its key."""
        key = hashlib.sha256(start.encode())
        item.add_to(key)
        self._asked[key.digest()] += 1
        return key.digest() + self._asked[key.digest()].to_bytes(4)


def _lasting(settings: object) -> object:
    """Without the learnt lexicon, which changes a little whenever any document does."""
    if isinstance(settings, Aligning):
        return settings._replace(lexicon=None)
    return tuple(map(_lasting, settings)) if isinstance(settings, tuple) else settings


def _company(
    known: dict[int, Result], keys: Sequence[bytes], sizes: Sequence[float], room: float
) -> list[int]:
    """Finished items that fit in the room. The order of their hashes makes them a fair sample."""
    chosen = []
    for number in sorted(known, key=keys.__getitem__):
        if sizes[number] < room:
            chosen.append(number)
            room -= sizes[number]
    return chosen
