"""The compiled searches against plain enumeration."""

import math
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fidelign.sentences import kernels, lattice
from fidelign.sentences.band import around, guide
from fidelign.sentences.hybrid.passes import COMMON_SHAPES as SHAPES

seeds = st.integers(0, 10**6)


def random_band(chance, most):
    top, left = chance.integers(0, 5, 2)
    rows, columns = chance.integers(1, most + 1, 2)
    count = chance.integers(0, 4)
    inner = np.sort(chance.integers(0, (rows + 1, columns + 1), (count, 2)), axis=0)
    anchors = np.vstack([(0, 0), inner, (rows, columns)]) + np.array([top, left])
    ends = [np.cumsum(chance.integers(1, 99, most + 6)) for _ in range(2)]
    band = around(anchors, guide(anchors, *ends), chance.integers(0, 3), chance.integers(0, 2))
    return band, anchors


def cells_of(band):
    """Each cell's row in the table."""
    spans = zip(band.low, band.high, strict=True)
    cells = [(band.top + r, c) for r, span in enumerate(spans) for c in range(*span)]
    return {cell: number for number, cell in enumerate(cells)}


def all_paths(band, table, gaps=None):
    """Every path, as its score and its steps. A step is (end cell, shape, whether in a gap)."""
    cells = cells_of(band)

    def onward(cell, gap_side):
        if cell == max(cells):
            yield 0.0, ()
        for shape, (a, b) in enumerate(SHAPES):
            end = (cell[0] + a, cell[1] + b)
            if end not in cells:
                continue
            steps = [(float(table[cells[end], shape]), False)]
            if gaps and shape < 2:
                steps.append((gaps.opening + gaps.sentence, True))
                steps += [(gaps.sentence, True)] * (gap_side == shape)
            for score, skipping in steps:
                for rest_score, rest in onward(end, shape if skipping else None):
                    yield score + rest_score, ((end, shape, skipping), *rest)

    return list(onward(min(cells), None))


def random_table(chance, band):
    return chance.normal(0, 2, (band.cells, len(SHAPES))).astype(np.float32)


@given(seeds)
def test_best_path_is_the_best_of_all_paths(seed):
    chance = np.random.default_rng(seed)
    band, _ = random_band(chance, 5)
    table = random_table(chance, band)
    score, steps = max((s - 0.3 * len(steps), steps) for s, steps in all_paths(band, table))
    path = lattice.best_path(band, SHAPES, table, toll=0.3)
    expected = [[i - SHAPES[s][0], i, j - SHAPES[s][1], j] for (i, j), s, _ in steps]
    assert path.beads.tolist() == expected
    assert (path.values - 0.3).sum() == pytest.approx(score, abs=1e-4)


@given(seeds)
def test_posteriors_are_shares_of_all_paths(seed):
    chance = np.random.default_rng(seed)
    band, _ = random_band(chance, 3)
    table, gaps, cells = random_table(chance, band), lattice.Gaps(-1.5, -0.2), cells_of(band)
    paths = all_paths(band, table, gaps)
    total = sum(math.exp(score) for score, _ in paths)
    expected, leftover = np.zeros(table.shape), Counter()
    for score, steps in paths:
        for cell, shape, skipping in steps:
            expected[cells[cell], shape] += 0 if skipping else math.exp(score) / total
            if shape < 2:
                leftover[shape, cell[shape]] += math.exp(score) / total

    scores = table.copy()
    totals = lattice.to_posteriors(band, SHAPES, table, gaps)
    assert totals.log_z == pytest.approx(math.log(total), abs=1e-4)
    np.testing.assert_allclose(table, expected, atol=1e-4)

    path = lattice.likeliest_beads(band, SHAPES, scores, gaps)
    for (first, end, left, right), confidence in zip(*path, strict=True):
        shape = SHAPES.tolist().index([end - first, right - left])
        wanted = (
            leftover[shape, (end, right)[shape]]
            if shape < 2
            else expected[cells[end, right], shape]
        )
        assert confidence == pytest.approx(wanted, abs=1e-4)


@given(seeds)
def test_a_band_joins_the_corners_and_holds_its_anchors(seed):
    band, anchors = random_band(np.random.default_rng(seed), 40)
    cells = cells_of(band)
    assert (min(cells), max(cells)) == (tuple(anchors[0]), tuple(anchors[-1]))
    assert (np.diff(band.low) >= 0).all()
    assert (np.diff(band.high) >= 0).all()
    assert (band.low[1:] < band.high[:-1]).all()
    assert all(tuple(anchor) in cells for anchor in anchors)
    around_it = np.array([(row, column) for row in range(-1, 47) for column in range(-1, 47)])
    assert band.find(around_it).tolist() == [cells.get(tuple(cell), -1) for cell in around_it]
    left, firsts, ends = band.transposed()
    columns = enumerate(zip(firsts, ends, strict=True), left)
    assert {(row, column) for column, span in columns for row in range(*span)} == set(cells)


@pytest.mark.parametrize("columns", [1, 0.02, 3])
def test_a_band_grows_in_proportion_to_the_length(columns):
    def cells(rows):
        anchors = np.array([(0, 0), (rows, int(rows * columns))])
        ends = np.arange(3 * rows + 1)
        return around(anchors, guide(anchors, ends, ends), 24, 2).cells

    assert cells(1_000_000) < 11 * cells(100_000)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 9)), max_size=8))
def test_heaviest_chain_is_the_heaviest_rising_subset(candidates):
    def rises(chain):
        return all(first[0] < second[0] for first, second in pairwise(chain))

    subsets = (c for size in range(9) for c in combinations(candidates, size) if rises(c))
    columns = np.array([column for column, _ in candidates], np.int64)
    weights = np.array([weight for _, weight in candidates], np.float32)
    chosen = kernels.heaviest_chain(columns, weights, 7)
    assert (np.diff(columns[chosen]) > 0).all()
    assert weights[chosen].sum() == max(sum(weight for _, weight in c) for c in subsets)
