"""Word alignment: two hidden Markov models that are trained to agree."""
