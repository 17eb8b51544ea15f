"""Words as flat arrays, and the lexicon that aligned sentences reveal."""
