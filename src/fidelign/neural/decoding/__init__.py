"""Using a model: search, reranking, scoring, and marking what a translation lacks."""
