"""Finding which documents translate which."""
