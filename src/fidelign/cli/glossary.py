"""The commands ``lexicon`` and ``compound``."""
