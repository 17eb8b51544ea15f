"""The kinds of evidence for a bead: some for a whole band, some for a shortlist of beads."""
