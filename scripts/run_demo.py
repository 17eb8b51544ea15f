"""Install Fidelign into .venv, and run the whole job on the example."""

import subprocess
import sys

from environment import ROOT, prepare

RESULTS = ROOT / "demo-results"
STEPS = (
    "align example/de example/en -o demo-results/corpus.tsv",
    "align example/de example/en -o demo-results/corpus.tmx",
    "train demo-results/corpus.tsv -o demo-results/model --minutes 1",
    "translate demo-results/model example/new.de -o demo-results/new.en",
    "score demo-results/model example/new.de demo-results/new.en -o demo-results/scores.tsv",
    "evaluate demo-results/new.en --reference example/new.en",
)


def main() -> None:
    python = prepare("neural")
    RESULTS.mkdir(exist_ok=True)
    for step in STEPS:
        print(f"\n$ fidelign {step}", flush=True)
        if status := subprocess.run([python, "-m", "fidelign", *step.split()], cwd=ROOT).returncode:
            sys.exit(status)
    print(
        f"\nThe results are in {RESULTS}:\n"
        "  corpus.tsv, corpus.tmx  the aligned sentences, with confidences\n"
        "  model/                  the translator\n"
        "  new.en, scores.tsv      its translation of example/new.de, and each line's scores\n"
        "Three pages are far too little to learn a language from, so expect those translations to\n"
        "be poor. docs/benchmarks.md has a real run."
    )


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
