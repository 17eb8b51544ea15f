"""Print quality, CPU time, wall time and peak memory for Fidelign and each peer found on PATH."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import sentences, translation
from benchmarks.measure import print_table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder that docs/benchmarks.md describes")
    parser.add_argument("suite", choices=["sentences", "scaling", "translation"], nargs="+")
    parser.add_argument("--minutes", type=float, default=20, help="each trainer's budget")
    parser.add_argument("--work", type=Path, help="keep the outputs in this folder")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        suites = {
            "sentences": lambda: sentences.accuracy(data, work),
            "scaling": lambda: sentences.scaling(data, work),
            "translation": lambda: translation.multi30k(data, work, arguments.minutes),
        }
        for name in arguments.suite:
            print_table(suites[name]())


main()
