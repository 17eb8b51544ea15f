"""The classic ways to match words: by mutual information, by position and by distances."""
