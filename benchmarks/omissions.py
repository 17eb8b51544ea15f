"""Whether ``score`` notices a phrase deleted from a human translation, and finds its source.

The phrase is two to four neighbouring words, anywhere in the line, that hold more than stop words.
Its source words are those that a dictionary links to it and to nothing that is left.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import translation
from benchmarks.measure import FIDELIGN, Result, Task, measure


def omissions(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """On Multi30k's test2016, German to English."""
    texts, chance = translation.unpack(data, work), random.Random(0)
    translation.train(work, "de-en", "--minutes", minutes)
    stop_words, dictionary = read_word_lists(data)
    cuts = [delete_phrase(line, stop_words, chance) for line in texts["test.en"]]
    (work / "cut.en").write_text("".join(rest + "\n" for rest, _ in cuts), "utf-8")
    scores = []
    for name in ("test.en", "cut.en"):
        command = "score", "de-en", "test.de", name, "--explain", "--json"
        cost = measure(*FIDELIGN, *command, output=work / "scores", folder=work)
        scores.append(list(map(json.loads, (work / "scores").read_text("utf-8").splitlines())))
    marked = [
        [words(" ".join(m["text"] for m in each["marks"]["dropped"])) for each in own]
        for own in scores
    ]
    lost = [
        dropped(source, *cut, dictionary, stop_words)
        for source, cut in zip(texts["test.de"], cuts, strict=True)
    ]
    known = [(gone, {*found}) for gone, found in zip(lost, marked[1], strict=True) if gone]
    size = sum(len(words(line)) for line in texts["test.de"])
    shares = {
        f"whole ranked higher by {name}": sum(
            a[name] > b[name] for a, b in zip(*scores, strict=True)
        )
        / len(cuts)
        for name in ("adequacy", "log_p", "log_r")
    } | {
        f"a dropped word marked, in {len(known)} lines": sum(bool(a & b) for a, b in known)
        / len(known),
        "every dropped word marked": sum(a <= b for a, b in known) / len(known),
        "source words marked, after the cut": sum(map(len, marked[1])) / size,
        "source words marked, whole translations": sum(map(len, marked[0])) / size,
        "whole translations with such a mark": sum(map(bool, marked[0])) / len(cuts),
    }
    for name, share in shares.items():
        yield name, [Result("fidelign", f"{share:.1%}", cost)]


def read_word_lists(data: Path) -> tuple[set[str], dict[str, set[str]]]:
    """English stop words, and the English words for each German one."""
    folder, dictionary = data / "words/dictionaries", defaultdict(set)
    for line in (folder / "en-de.tsv").read_text("utf-8").lower().splitlines():
        english, german = line.split("\t")
        dictionary[german].add(english)
    return {*(folder / "stopwords.en.txt").read_text("utf-8").split()}, dictionary


def delete_phrase(
    line: str, stop_words: set[str], chance: random.Random, least: int = 2
) -> tuple[str, str]:
    """What is left, with the line's full stop, and the phrase."""
    body = line.rstrip(".")
    parts = body.split()
    spans = [
        (at, at + size)
        for size in range(least, min(4, len(parts) - 1) + 1)
        for at in range(len(parts) - size + 1)
        if {*words(" ".join(parts[at : at + size]))} - stop_words
    ]
    start, end = chance.choice(spans or [(len(parts) - 1, len(parts))])
    rest = " ".join(parts[:start] + parts[end:]).rstrip(",")
    return rest[:1].upper() + rest[1:] + line[len(body) :], " ".join(parts[start:end])


def dropped(
    source: str, rest: str, phrase: str, dictionary: dict[str, set[str]], stop_words: set[str]
) -> set[str]:
    """The source words of the phrase."""
    gone, left = {*words(phrase)} - stop_words, {*words(rest)}
    return {
        word for word in words(source) if dictionary[word] & gone and not dictionary[word] & left
    }


def words(text: str) -> list[str]:
    """In lower case."""
    return re.findall(r"\w+", text.lower())
