"""The kinds of evidence for a bead. Each adds its weighted scores to the lattice's table."""
