"""Install Fidelign into .venv, and run the tests. Any arguments go to pytest."""

import subprocess
import sys

from environment import ROOT, prepare

if __name__ == "__main__":
    command = [prepare("neural,encoder,dev"), "-m", "pytest", *sys.argv[1:]]
    sys.exit(subprocess.run(command, cwd=ROOT).returncode)
