"""The parts of ``stats``: a pass over the corpus, closer looks at a sample, and the report."""
