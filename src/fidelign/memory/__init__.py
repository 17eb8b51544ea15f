"""The translation memory: its file, its index, its scores, and what it makes of a document."""
