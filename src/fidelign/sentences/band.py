"""The band: the cells of the lattice that lie near a chain of anchors."""

from typing import NamedTuple

import numpy as np

from fidelign.lexical.ragged import Places, expand, offsets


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

    def places(self) -> tuple[Places, Places]:
        """Each cell's row and column."""
        rows, columns = expand(self.low, self.high)
        return self.top + rows, columns

    def find(self, cells: Places) -> Places:
        """The table's row for each cell (row, column), or -1 if it is outside the band."""
        rows, columns = (cells[:, 0] - self.top).clip(0, len(self.low) - 1), cells[:, 1]
        inside = (rows == cells[:, 0] - self.top) & (self.low[rows] <= columns)
        inside &= columns < self.high[rows]
        return np.where(inside, self.starts[rows] + columns - self.low[rows], -1)

    def transposed(self) -> tuple[int, Places, Places]:
        """The first column, and each column's first and end row."""
        columns = np.arange(self.low[0], self.high[-1])
        first = np.searchsorted(self.high, columns, side="right")
        end = np.searchsorted(self.low, columns, side="right")
        return int(self.low[0]), self.top + first, self.top + end


def guide(
    anchors: Places, source_ends: Places, target_ends: Places, rows: int | None = None
) -> Places:
    """For each row, the column reached by going from anchor to anchor in proportion to length.

    ``anchors`` are cells (row, column) in the order of their rows, from the first to the last.
    The other two hold the total length of the text before each row and column. ``rows`` asks for
    only so many rows.
    """
    (top, left), (bottom, right) = anchors[0], anchors[-1]
    reached = np.interp(
        source_ends[top : bottom + 1][:rows], source_ends[anchors[:, 0]], target_ends[anchors[:, 1]]
    )
    return np.clip(np.searchsorted(target_ends, reached), left, right)


def around(anchors: Places, centre: Places, radius: int, margin: int) -> Band:
    """The rectangles between neighbouring anchors, grown by ``margin`` in every direction.

    A rectangle that is large both ways is cut to ``radius`` either side of ``centre``, the guide.
    So the band's size is linear in the length, and yet it holds any gap on one side alone.
    """
    rows = np.arange(anchors[0, 0], anchors[-1, 0] + 1)
    before = anchors[np.maximum(np.searchsorted(anchors[:, 0], rows, side="left") - 1, 0)]
    after = anchors[
        np.minimum(np.searchsorted(anchors[:, 0], rows, side="right"), len(anchors) - 1)
    ]
    large = (after - before).min(axis=1) > 2 * radius
    low = np.where(large, np.maximum(before[:, 1], centre - radius), before[:, 1])
    high = np.where(large, np.minimum(after[:, 1], centre + radius), after[:, 1])
    return _closed(anchors, low, high, margin)


def covering(cells: Places) -> Band:
    """The least band that holds these cells, of which one is first and one is last both ways."""
    (top, left), (bottom, right) = cells.min(axis=0), cells.max(axis=0)
    return _closed(cells, np.full(bottom - top + 1, right), np.full(bottom - top + 1, left), 0)


def _closed(cells: Places, low: Places, high: Places, margin: int) -> Band:
    """A band from each row's first and last column, widened to hold the cells and then a margin."""
    (top, left), right = cells.min(axis=0), cells[:, 1].max()
    np.minimum.at(low, cells[:, 0] - top, cells[:, 1])
    np.maximum.at(high, cells[:, 0] - top, cells[:, 1])
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    high[:-1] = np.maximum(high[:-1], low[1:])  # each row reaches the next

    places = np.arange(len(low))
    low = np.maximum(low[np.maximum(places - margin, 0)] - margin, left)
    high = np.minimum(high[np.minimum(places + margin, len(low) - 1)] + margin, right) + 1
    return Band(int(top), low, high, offsets(high - low))
