"""The ARPA format of back-off language models."""

MARK = "# fidelign:"  # before the data, where KenLM and SRILM pass over it; settings follow
