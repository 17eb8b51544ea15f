"""N-gram language models: estimating them, ARPA files, and queries."""
