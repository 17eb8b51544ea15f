"""``python -m fidelign``."""

from fidelign.cli.main import main

main()
