"""Candidates from the links between a page and its translations."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from fidelign.pairing.profile import Profile

_COMPLETIONS = ("", "/index.html", "/index.htm", ".html")
_MOST_CLAIMS = 3  # a page that more link to is a home page, which they offer for want of better
_MOST_REDIRECTS = 5


def pair_by_links(
    profiles: Sequence[Profile],
    sources: Collection[int],
    targets: Collection[int],
    redirects: Mapping[str, str],
) -> dict[tuple[int, int], bool]:
    """Pairs of documents with a link between them, and whether it is ``hreflang`` or mutual."""
    numbers = sorted({*sources, *targets})
    known = {_key(_address(profiles[number].name)): number for number in numbers}
    inner = {f"/{profiles[number].inner}": number for number in numbers}
    moved = {_key(old): new for old, new in redirects.items()}
    links: dict[tuple[int, int], bool] = {}
    for number in numbers:
        for address, _, declared in profiles[number].links:
            with suppress(ValueError):  # not an address
                address = urljoin(_address(profiles[number].name), address)
                for _ in range(_MOST_REDIRECTS):
                    address = moved.get(_key(address), address)
                other = next(_documents(_key(address), known, inner), number)
                if other != number:
                    links[number, other] = declared or links.get((number, other), False)
    pairs: dict[tuple[int, int], bool] = {}
    for own, others in ((sources, targets), (targets, sources)):
        across = [link for link in links if link[0] in own and link[1] in others]
        claims = Counter(other for _, other in across)
        for link in across:
            if (mutual := link[::-1] in links) or claims[link[1]] <= _MOST_CLAIMS:
                pairs[link if own is sources else link[::-1]] = mutual or links[link]
    return pairs


def _documents(key: str, known: Mapping[str, int], inner: Mapping[str, int]) -> Iterator[int]:
    """A saved site's links may still name the host, or start from its root."""
    yield from (known[key + end] for end in _COMPLETIONS if key + end in known)
    for path in (f"/{key}", "/" + key.partition("/")[2]):
        yield from (inner[path + end] for end in _COMPLETIONS if path + end in inner)


def _address(name: str) -> str:
    return name if "://" in name else Path(name).absolute().as_uri()


def _key(address: str) -> str:
    _, host, path, query, _ = urlsplit(address)
    path = posixpath.normpath(unquote(path) or "/").rstrip("/")
    return host.lower().removeprefix("www.") + path + (f"?{query}" if query else "")
