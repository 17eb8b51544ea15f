"""Where the words of a text are, by Unicode's rules and ICU's dictionaries for unspaced scripts."""

from collections.abc import Iterator

from icu4py.breakers import WordBreaker


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """The first and end character of each word, number and punctuation mark.

    >>> list(word_spans("It's 3.5, 今天天气"))
    [(0, 4), (5, 8), (8, 9), (10, 12), (12, 14)]
    """
    end = 0
    for segment in WordBreaker(text, "und"):
        start, end = end, end + len(segment)
        if not segment.isspace():
            yield start, end
