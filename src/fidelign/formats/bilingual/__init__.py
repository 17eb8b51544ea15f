"""Bilingual files: one module a format, and ``table`` to choose among them."""
