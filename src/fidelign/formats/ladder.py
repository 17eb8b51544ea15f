"""hunalign's ladder: a rung ``i j confidence`` before each bead, with i and j segments used up."""

from collections.abc import Sequence
from typing import TextIO

from fidelign.core.alignment import Alignment, Bead


def write_ladder(alignment: Alignment, in_order: Sequence[Bead], stream: TextIO) -> None:
    """Write the two-sided beads that are ``in_order``. Every other segment is a step alone."""
    alone = {bead[:2]: bead.confidence for bead in alignment.beads if not all(bead[:2])}
    end = Bead((len(alignment.source.segments),), (len(alignment.target.segments),))
    row = column = 0

    def rung(row: int, column: int, confidence: float | None) -> None:
        stream.write(f"{row}\t{column}\t{confidence or 0:.3f}\n")

    for source, target, confidence in (*in_order, end):
        for number in range(row, source[0]):
            rung(number, column, alone.get(((number,), ())))
        for number in range(column, target[0]):
            rung(source[0], number, alone.get(((), (number,))))
        rung(source[0], target[0], confidence)
        row, column = source[-1] + 1, target[-1] + 1
