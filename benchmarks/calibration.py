"""Whether confidences mean what they say."""

from pathlib import Path

_BINS, _MOST_CONFIDENT = 10, 0.8


def calibration(found: Path, gold: Path) -> tuple[float, float]:
    """Expected calibration error, and the error rate of the most confident 80% of all beads."""
    beads = []
    for path in sorted(gold.glob("*.gold")):
        right = set(path.read_text().replace(" ", "").splitlines())
        for line in (found / f"{path.stem}.beads").read_text().replace(" ", "").splitlines():
            bead, _, confidence = line.rpartition(":")
            beads.append((float(confidence), bead in right))
    excess = [0.0] * _BINS
    for confidence, hit in beads:
        excess[min(int(confidence * _BINS), _BINS - 1)] += confidence - hit
    best = sorted(beads, key=lambda bead: -bead[0])[: round(_MOST_CONFIDENT * len(beads))]
    return sum(map(abs, excess)) / len(beads), sum(not hit for _, hit in best) / len(best)
