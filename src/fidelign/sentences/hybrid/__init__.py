"""The default method: all the evidence, weighted, in passes that learn from the documents."""
