"""Judging sentence pairs by what the corpus itself teaches."""
