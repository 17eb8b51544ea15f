"""The path of an alignment through its two documents, coloured by confidence."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fidelign.core.alignment import Alignment
from fidelign.core.files import Outputs
from fidelign.plots.canvas import canvas

_MOST_NAMES = 30
_MOST_LINES = 5000  # more are drawn as one image, even in an SVG or a PDF


def plot_paths(alignments: Sequence[Alignment], outputs: Outputs, path: Path) -> None:
    """Documents follow one another along the diagonal. Leftovers are marked on the axes."""
    from matplotlib.collections import LineCollection

    sizes = [(len(each.source.segments), len(each.target.segments)) for each in alignments]
    corners = np.cumsum([(0, 0), *sizes], axis=0)
    lines, confidences, copies = [], [], []
    leftovers: tuple[list[int], list[int]] = [], []
    for alignment, (x, y) in zip(alignments, corners.tolist(), strict=False):
        for bead in sorted(alignment.beads, key=lambda bead: -(bead.confidence or 0)):
            source, target, confidence = bead
            if bead in alignment.untranslated:
                copies.append((x + source[0] + 0.5, y + target[0] + 0.5))
            elif source and target:
                start, end = (x + source[0], y + target[0]), (x + source[-1], y + target[-1])
                lines.append((start, (end[0] + 1, end[1] + 1)))
                confidences.append(confidence)
            else:
                leftovers[0].extend(x + n for n in source if alignment.source.segments[n])
                leftovers[1].extend(y + n for n in target if alignment.target.segments[n])

    with canvas(outputs, path, (8, 7)) as figure:
        axes, many = figure.subplots(), corners[-1].max() > _MOST_LINES
        beads = LineCollection(lines, array=confidences, cmap="plasma_r", clim=(0, 1), linewidth=3)
        beads.set(capstyle="round", rasterized=many)
        figure.colorbar(axes.add_collection(beads), label="confidence")
        marks = {"color": "grey", "clip_on": False, "rasterized": many}
        axes.scatter(
            np.add(leftovers[0], 0.5),
            [0] * len(leftovers[0]),
            marker="|",
            label="left over",
            **marks,
        )
        axes.scatter([0] * len(leftovers[1]), np.add(leftovers[1], 0.5), marker="_", **marks)
        if copies:
            axes.scatter(*np.transpose(copies), marker="x", label="untranslated", **marks)
        names = [
            Path(document.name).name for document in (alignments[0].source, alignments[0].target)
        ]
        if len(alignments) > 1:
            names = ["the source documents", "the target documents"]
        if 1 < len(alignments) <= _MOST_NAMES:
            for alignment, corner in zip(alignments, corners, strict=False):
                name = Path(alignment.source.name).name
                axes.annotate(name, corner, (8, -2), textcoords="offset points", fontsize=7)
        axes.set(xlim=(0, corners[-1, 0]), ylim=(0, corners[-1, 1]))
        axes.set(xlabel=f"sentence in {names[0]}", ylabel=f"sentence in {names[1]}")
        axes.legend(loc="upper left")
