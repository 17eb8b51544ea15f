"""Where torch runs, and in what precision."""
