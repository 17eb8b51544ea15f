"""Correcting an alignment: a reviewer's decisions, and the alignment that follows from them."""
