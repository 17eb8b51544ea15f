"""Every command through each interface, at three sizes of LibreOffice's help in English and German.

A command line's figures are for the whole process. A function's are for its second call, in a
process that has already run it on the tiny input, so they leave out starting.
"""

import shlex
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import manuals
from benchmarks.measure import FIDELIGN, Task, measure, table
from benchmarks.servers import fidelign_server, site

PAGES = {"tiny": 3, "usual": 150, "large": 1500}
_NETWORK = "epochs=0.5, width=64, layers=2, vocabulary=2000"
# Each may read what an earlier one wrote. It runs in its size's folder, and "new" is cleared first.
CASES = {
    "crawl": ("crawl {url} -o new.warc.gz --delay 0", "crawl(url, 'new.warc.gz', delay=0)"),
    "pair": ("pair site/en site/de", "pair('site/en', 'site/de')"),
    "align, folders": (
        "align site/en site/de -o c.tsv", "align('site/en', 'site/de').save('c.tsv')"
    ),
    "align, two files": ("align en.txt de.txt", "align('en.txt', 'de.txt')"),
    "convert to TMX": ("convert c.tsv -o c.tmx", "convert('c.tsv', 'c.tmx')"),
    "convert TMX to lines": (
        "convert c.tmx --to lines -o c", "convert('c.tmx', 'c', to='lines')"
    ),
    "filter": ("filter c.tsv -o clean.tsv", "filter('c.tsv').save('clean.tsv')"),
    "words": ("words c.tsv -o links", "words('c.tsv').save('links')"),
    "lexicon": ("lexicon c.tsv -o terms.tsv", "lexicon('c.tsv').save('terms.tsv')"),
    "compound": (
        "compound 'dialog box' --dictionary words.tsv --corpus c.de --unattested",
        "compound('dialog box', dictionary='words.tsv', corpus='c.de', unattested=True)",
    ),
    "stats": ("stats c.tsv", "stats('c.tsv')"),
    "lm train": ("lm train c.de -o de.arpa", "LanguageModel.train('c.de').save('de.arpa')"),
    "lm score": ("lm score de.arpa c.de", "LanguageModel.load('de.arpa').score('c.de')"),
    "lm prob": ("lm prob de.arpa Sie", "LanguageModel.load('de.arpa').prob('Sie')"),
    "memory add": ("memory add new c.tmx", "Memory('new').add('c.tmx')"),
    "memory add, again": ("memory add memory c.tmx", "Memory('memory').add('c.tmx')"),
    "memory search": (
        "memory search memory 'Select the text.'", "Memory('memory').search('Select the text.')"
    ),
    "memory search, many": (
        "memory search memory --queries q.en", "Memory('memory').search_all(lines('q.en'))"
    ),
    "memory concordance": (
        "memory concordance memory dialog", "Memory('memory').concordance('dialog')"
    ),
    "memory analyze": ("memory analyze memory q.txt", "Memory('memory').analyze('q.txt')"),
    "memory pretranslate": (
        "memory pretranslate memory q.txt -o p.txt",
        "Memory('memory').pretranslate('q.txt', 'p.txt')",
    ),
    "memory info": ("memory info memory", "Memory('memory').info()"),
    "memory export": ("memory export memory -o m.tmx", "Memory('memory').export('m.tmx')"),
    "memory remove": ("memory remove copy c.tsv", "Memory('copy').remove('c.tsv')"),
    "train, phrase-based": (
        "train c.tsv -o phrases --engine phrase", "train('c.tsv', 'phrases', engine='phrase')"
    ),
    "train, neural": (
        f"train c.tsv -o network --{_NETWORK.replace(', ', ' --')}",
        f"train('c.tsv', 'network', {_NETWORK})",
    ),
    "translate, phrase-based": ("translate phrases q.en -o q.out", "translate('phrases', 'q.en')"),
    "translate, neural": ("translate network q.en", "translate('network', 'q.en')"),
    "score, neural": ("score network q.en q.de", "score('network', ['q.en', 'q.de'])"),
    "evaluate": ("evaluate q.out --reference q.de", "evaluate('q.out', 'q.de')"),
    "build": (
        "build site/en site/de -o new --engine phrase",
        "build('site/en', 'site/de', output='new', engine='phrase')",
    ),
    "translate, a document": (
        "translate project q.txt --document -o t.txt",
        "Translator('project').document('q.txt', 't.txt')",
    ),
}  # fmt: skip
_CALL = """
import os, shutil, sys, time
from collections.abc import Iterator
from pathlib import Path
import fidelign
from benchmarks.commands import reset

lines = lambda name: Path(name).read_text("utf-8").splitlines()
for folder, url in (sys.argv[2:4], sys.argv[4:6]):
    reset(Path(folder))
    os.chdir(folder)
    started = time.perf_counter()
    result = eval("fidelign." + sys.argv[1])
    if isinstance(result, Iterator):
        list(result)
print(time.perf_counter() - started)
"""


def commands(data: Path, work: Path, only: tuple[str, ...] = ()) -> Iterator[Task]:
    """Wall seconds and peak MB. Growth is the large input's CPU time over the usual one's."""
    folders = [work / "commands" / size for size in PAGES]
    with ProcessPoolExecutor(1) as pool:  # so that this process stays small
        list(pool.map(partial(_material, data), folders, PAGES.values()))
    titles = (f"{kind}, {size}" for kind in ("Command", "Python") for size in PAGES)
    print(f"| | {' | '.join(titles)} | Growth |\n|---|{'--:|' * 7}")
    with site(work / "commands") as url:
        places = [(folder, f"{url}{folder.name}/site/") for folder in folders]
        for name in only or CASES:
            line, call = CASES[name]
            _run(line, *places[0])  # so that its kernels are compiled
            costs, seconds = [_run(line, *place) for place in places], []
            for place in places:
                arguments = "-c", _CALL, call, *places[0], *place
                measure(sys.executable, *arguments, output=work / "seconds")
                seconds.append(float((work / "seconds").read_text()))
            cells = [f"{each.wall:.2f} ({each.megabytes:.0f})" for each in costs]
            cells += [f"{each:.3g}" for each in seconds]
            print(
                f"| {name} | {' | '.join(cells)} | {costs[2].cpu / costs[1].cpu:.1f} |", flush=True
            )
            for folder in folders:
                _follow_up(name, folder)
    yield from ()


def server(data: Path, work: Path) -> Iterator[Task]:
    """On the projects of the suite ``commands``: milliseconds, the first time and then usually."""
    columns = [_requests(work / "commands" / size) for size in PAGES]
    print(
        table(
            "The server",
            ["", *PAGES],
            [[key, *(own[key] for own in columns)] for key in columns[0]],
        )
    )
    yield from ()


def reset(folder: Path) -> None:
    """Undo what would spare a second run its work."""
    shutil.rmtree(folder / "new", ignore_errors=True)
    for path in folder.glob("new*"):
        path.unlink()
    if (folder / "memory").exists():
        shutil.copy(folder / "memory", folder / "copy")


def _run(line: str, folder: Path, url: str):
    reset(folder)
    return measure(*FIDELIGN, *shlex.split(line.format(url=url)), folder=folder)


def _material(data: Path, folder: Path, count: int) -> None:
    """The pages as a site, and their text as one document. The smaller sets are samples."""
    if (folder / "words.tsv").exists():
        return
    home = data / "debian/usr/share/libreoffice/help"
    names = sorted(each.relative_to(home / "de") for each in (home / "de/text").rglob("*.html"))
    names = [names[(2 * n + 1) * len(names) // (2 * count)] for n in range(count)]
    for language, own in ("en", "en-US"), ("de", "de"):
        (folder / "site" / language).mkdir(parents=True, exist_ok=True)
        with (folder / f"{language}.txt").open("w", encoding="utf-8") as text:
            for name in names:
                page = home / own / name
                shutil.copy(page, folder / "site" / language / "-".join(name.parts[1:]))
                text.writelines(f"{each}\n\n" for each in manuals.paragraphs(page))
    (folder / "words.tsv").write_text("dialog\tDialog\nbox\tFeld\nbox\tFenster\n", "utf-8")


def _follow_up(name: str, folder: Path) -> None:
    """The text to look up or translate is every tenth sentence, without its first word."""
    if name == "convert TMX to lines":
        for language in ("en", "de"):
            lines = (folder / f"c.{language}").read_text("utf-8").split("\n")[:-1:10]
            text = "".join(f"{line.split(maxsplit=1)[-1]}\n" for line in lines)
            (folder / f"q.{language}").write_text(text, "utf-8")
        (folder / "q.txt").write_text(
            (folder / "q.en").read_text("utf-8").replace("\n", "\n\n"), "utf-8"
        )
    elif name == "build":
        shutil.rmtree(folder / "project", ignore_errors=True)
        (folder / "new").rename(folder / "project")


def _requests(folder: Path) -> dict[str, str]:
    import httpx

    lines = (folder / "q.en").read_text("utf-8").splitlines()
    found = {}

    def timed(name: str, ask, times: int = 20) -> None:
        spent = []
        for n in range(times + 1):
            started = time.perf_counter()
            ask(lines[n % len(lines)]).raise_for_status()
            spent.append(1000 * (time.perf_counter() - started))
        found[name] = f"{spent[0]:.0f}; {statistics.median(spent[1:]):.0f}"

    started = time.perf_counter()
    with (
        fidelign_server("serve", folder / "project") as (url, pid),
        httpx.Client(base_url=url.partition("#")[0], trust_env=False, timeout=600) as client,
    ):
        found["Ready"] = f"{1000 * (time.perf_counter() - started):.0f}"
        get, post = client.get, client.post
        timed("Search", lambda text: get("/api/memory/search", params={"text": text}))
        timed(
            "Concordance",
            lambda text: get(
                "/api/memory/concordance", params={"phrase": max(text.split(), key=len)}
            ),
        )
        timed(
            "Glossary",
            lambda text: get("/api/glossary", params={"text": max(text.split(), key=len)}),
        )
        timed(
            "Translate a sentence",
            lambda text: post("/translate", json={"q": text, "target": "de"}),
        )
        timed("List the pairs", lambda _: get("/api/pairs"), 3)
        pair = {"pair": get("/api/pairs").json()["pairs"][0]["name"]}
        timed("Open a pair", lambda _: get("/api/review", params=pair), 3)

        def confirm(_: str):
            revision = get("/api/review", params=pair).json()["revision"]
            return post(
                "/api/review/actions", json=pair | {"revision": revision, "action": "confirm"}
            )

        timed("Confirm a bead", confirm, 3)
        timed("Export TMX", lambda _: get("/api/export"), 1)
        files = {
            key: (name, (folder / name).read_bytes())
            for key, name in (("source", "en.txt"), ("target", "de.txt"))
        }
        timed("Align an upload", lambda _: post("/api/align", files=files), 1)
        status = Path(f"/proc/{pid}/status").read_text()
        found["Peak MB"] = str(int(status.partition("VmHWM:")[2].split()[0]) // 1000)
    return found
