"""The steps of ``filter``: spooling a corpus, scoring it in shards, and choosing what stays."""
