"""Running text: its paragraphs, its sentences and its language."""
