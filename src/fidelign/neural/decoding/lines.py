"""A line as the sentences that the model translates, and their results as one line again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from fidelign.core.spacing import join
from fidelign.core.translation import Candidate, Mark, Marks
from fidelign.neural.literals import tidy
from fidelign.neural.reader import Reader
from fidelign.text.splitting import SENTENCE_MARKS, halve, split_sentences

_LONGEST_WORD = 30  # characters that are never cut apart


def parts(line: str, reader: Reader) -> Iterator[str]:
    """No longer than the model can be trusted with, and of no more sentences. None is blank."""
    line = tidy(line)
    several = not SENTENCE_MARKS.isdisjoint(line[:-2]) or not _fits(line, reader)
    sentences = _sentences(line, reader) if several else [line] * bool(line)
    if 1 < len(sentences) <= reader.most_sentences and _fits(line, reader):
        sentences = [line]
    waiting = sentences[::-1]
    while waiting:
        text = waiting.pop()
        if not several or _fits(text, reader):
            yield text
        else:
            masked = reader.masker.mask(text)  # so that no cut falls inside a literal
            cut = masked.origins()[len(halve(masked.text)[0])]
            waiting += filter(None, (text[cut:].strip(), text[:cut]))


def joined(line: str, sources: Sequence[str], chosen: Sequence[Candidate]) -> Candidate:
    """One candidate for a line, from one for each of its parts."""
    texts, first = [each.text for each in chosen], chosen[0]
    whole = Candidate(
        join(texts),
        sum(each.score for each in chosen),
        sum(each.log_p or 0 for each in chosen),
        None if first.log_r is None else sum(each.log_r or 0 for each in chosen),
        first.features
        and {name: sum((each.features or {})[name] for each in chosen) for name in first.features},
        None
        if first.attention is None
        else [one for each in chosen for one in each.attention or []],
    )
    if not first.marks:
        return whole
    marks = [each.marks or Marks() for each in chosen]
    return replace(whole, marks=relocated(marks, sources, texts, line, whole.text))


def relocated(
    marks: Sequence[Marks], sources: Sequence[str], targets: Sequence[str], source: str, target: str
) -> Marks:
    """The marks of some parts, in the whole lines. Those differ from the parts only in spaces."""
    return Marks(
        _moved([each.dropped for each in marks], sources, source),
        _moved([each.repeated for each in marks], targets, target),
        _moved([each.invented for each in marks], targets, target),
    )


def _moved(marks: Sequence[list[Mark]], texts: Sequence[str], line: str) -> list[Mark]:
    if not any(marks):
        return []
    solid, before, moved = [n for n, each in enumerate(line) if not each.isspace()], 0, []
    for own, text in zip(marks, texts, strict=True):
        for mark in own:
            first, last = (
                before + at - text.count(" ", 0, at) for at in (mark.start, mark.end - 1)
            )
            moved.append(Mark(solid[first], solid[last] + 1, line[solid[first] : solid[last] + 1]))
        before += len(text) - text.count(" ")
    return moved


def _sentences(line: str, reader: Reader) -> list[str]:
    """None ends inside a literal, such as a URL with a question mark."""
    allowed, cuts, end = {*reader.masker.mask(line).origins()}, [0], 0
    for sentence in split_sentences(line, reader.language):
        end = line.index(sentence, end) + len(sentence)
        cuts += [end] * (end in allowed)
    return [line[start:end].strip() for start, end in pairwise(cuts)]


def _fits(text: str, reader: Reader) -> bool:
    masked = reader.masker.mask(text).text
    is_a_word = len(masked) <= _LONGEST_WORD and " " not in masked
    return is_a_word or len(reader.source.encode([masked])[0]) <= reader.longest
