"""Each job's options and their defaults, stated once for the command line and the API."""
