"""The band: the cells of the lattice that lie near a chain of anchors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fidelign.words.ragged import Places, offsets


class Band(NamedTuple):
    """Row ``top + r`` holds the columns from ``low[r]`` up to but not including ``high[r]``.

    Its cells are the table's rows from ``starts[r]``. Neither edge ever moves left, and a path
    runs from the first cell to the last.
    """

    top: int
    low: Places
    high: Places
    starts: Places

    @property
    def cells(self) -> int:
        return int(self.starts[-1])

    def pieces(self, rows: int) -> Iterator["Band"]:
        """The band in pieces of so many rows, which index the same table."""
        for at in range(0, len(self.low), rows):
            end = at + rows
            yield Band(
                self.top + at, self.low[at:end], self.high[at:end], self.starts[at : end + 1]
            )

    def transposed(self) -> tuple[int, Places, Places]:
        """The first column, and each column's first and end row."""
        columns = np.arange(self.low[0], self.high[-1])
        first = np.searchsorted(self.high, columns, side="right")
        end = np.searchsorted(self.low, columns, side="right")
        return int(self.low[0]), self.top + first, self.top + end


def guide(anchors: Places, source_ends: Places, target_ends: Places) -> Places:
    """For each row, the column reached by going from anchor to anchor in proportion to length.

    ``anchors`` are cells (row, column) that never go back, from the first cell to the last.
    The other two hold the total length of the text before each row and column.
    """
    (top, left), (bottom, right) = anchors[0], anchors[-1]
    reached = np.interp(
        source_ends[top : bottom + 1], source_ends[anchors[:, 0]], target_ends[anchors[:, 1]]
    )
    return np.clip(np.searchsorted(target_ends, reached), left, right)


def around(anchors: Places, centre: Places, radius: int, margin: int) -> Band:
    """The rectangles between neighbouring anchors, grown by ``margin`` in every direction.

    A rectangle that is large both ways is cut to ``radius`` either side of ``centre``, the guide.
    So the band's size is linear in the length, and yet it holds any gap on one side alone.
    """
    (top, left), (bottom, right) = anchors[0], anchors[-1]
    rows = np.arange(top, bottom + 1)
    before = anchors[np.maximum(np.searchsorted(anchors[:, 0], rows, side="left") - 1, 0)]
    after = anchors[
        np.minimum(np.searchsorted(anchors[:, 0], rows, side="right"), len(anchors) - 1)
    ]
    large = (after - before).min(axis=1) > 2 * radius
    low = np.where(large, np.maximum(before[:, 1], centre - radius), before[:, 1])
    high = np.where(large, np.minimum(after[:, 1], centre + radius), after[:, 1])
    np.minimum.at(low, anchors[:, 0] - top, anchors[:, 1])
    np.maximum.at(high, anchors[:, 0] - top, anchors[:, 1])
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    high[:-1] = np.maximum(high[:-1], low[1:])  # each row reaches the next

    places = np.arange(len(rows))
    low = np.maximum(low[np.maximum(places - margin, 0)] - margin, left)
    high = np.minimum(high[np.minimum(places + margin, len(rows) - 1)] + margin, right) + 1
    return Band(int(top), low, high, offsets(high - low))
