"""Documents: one module a format, each giving blocks of text with their inline tags."""
