"""The two architectures, and the encoder-decoder-reconstructor that is built from either."""
