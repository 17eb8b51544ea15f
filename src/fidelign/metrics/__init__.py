"""Scoring alignments and translations against references."""
