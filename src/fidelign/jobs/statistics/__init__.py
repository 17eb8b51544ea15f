"""The parts of ``stats``: a pass over the whole corpus, closer looks at a sample, and the report."""
