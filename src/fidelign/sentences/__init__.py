"""Sentence alignment: kinds of evidence, added up on one banded lattice."""
