"""Plain data, errors and safe output, shared by every stage."""
