"""Jobs on many documents: finding them, reading them, and pairing them by aligning."""
