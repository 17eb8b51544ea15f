"""Addresses: their one spelling, which are on the site, and which are worth a request."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urljoin

import httpx

from fidelign.core.errors import OptionError

_LONGEST, _MOST_REPEATS = 2000, 3  # characters; times that one folder's name comes in a path
_DOCUMENT_TYPE = re.compile(
    r"text/(html|plain|(x-)?markdown|vtt)|application/(xhtml\+xml|(x-)?pdf|epub\+zip|x-subrip"
    r"|.*\.wordprocessingml\.document|.*\.opendocument\.text)"
)
_DOCUMENT_NAME = re.compile(r"\.(x?html?|txt|md|pdf|docx|odt|epub|srt|vtt)\b", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"\.(png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|css|m?js|json|wasm|woff2?|ttf|otf|eot"
    r"|mp[34]|m4[av]|og[gv]|wav|flac|webm|avi|mov|mkv|zip|t?gz|bz2|xz|zst|7z|rar|tar|jar|exe|msi"
    r"|dmg|iso|deb|rpm|apk|rss|atom)$|^/robots\.txt$",
    re.IGNORECASE,
)
_SESSION = re.compile(r"[;?&](utm_\w+|[fg]b?clid|(j|php|asp)?sess(ion)?_?id)=[^&?]*", re.IGNORECASE)


class Address(NamedTuple):
    """``site`` and ``key`` leave out what changes no page: the scheme, www and session numbers."""

    url: str
    origin: str
    path: str
    site: str
    key: str


class Site:
    """One host, with or without www. Ports 80 and 443 are one site, and any other is another."""

    def __init__(self, url: str) -> None:
        start = resolve("", url if "://" in url else f"https://{url}")
        if start is None:
            raise OptionError(
                "the address must be like https://example.org/, with no user name or password"
            )
        self.start, self.name = start, start.site

    def __contains__(self, address: Address) -> bool:
        return address.site == self.name


def resolve(base: str, link: str) -> Address | None:
    """Where a link leads, if that is a web address.

    >>> resolve("http://example.org/a/b", "//WWW.example.org:80/c/../é#top").url
    'http://www.example.org/%C3%A9'
    """
    link = link.partition("#")[0].strip()
    if link and link[0] != "?" and base.count("/") > 2:  # the same for a whole folder
        base = base[: base.partition("?")[0].rfind("/") + 1]
    return _resolve(base, link)


@lru_cache(maxsize=1 << 15)
def _resolve(base: str, link: str) -> Address | None:
    try:
        return _parse(urljoin(base, link))
    except ValueError:
        return None


@lru_cache(maxsize=1 << 15)
def _parse(text: str) -> Address | None:
    try:
        url = httpx.URL(text)  # the parser that will also choose where to connect
        host, target = url.netloc.decode(), url.raw_path.decode()
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            return None
    except httpx.InvalidURL:
        return None
    if not 0 <= (url.port or 0) < 1 << 16:
        return None
    origin, key = f"{url.scheme}://{host}", unquote(_SESSION.sub("", target), "latin-1")
    return Address(origin + target, origin, url.path, host.removeprefix("www."), key)


def is_trap(address: Address) -> bool:
    """Whether this looks like one of the endless addresses that a faulty relative link makes."""
    repeats = Counter(address.path.split("/")[1:])
    return len(address.url) > _LONGEST or max(repeats.values(), default=0) > _MOST_REPEATS


def may_be_document(address: Address) -> bool:
    """Whether its name leaves it open that this is a document."""
    return not _OTHER_NAME.search(address.path)


def is_document(url: str, media_type: str) -> bool:
    """Whether this is in a format that Fidelign reads. For a vague type, the name decides."""
    if not media_type or media_type.endswith(("/octet-stream", "download")):
        return not media_type or bool(_DOCUMENT_NAME.search(url.split("/", 3)[-1]))
    return bool(_DOCUMENT_TYPE.fullmatch(media_type))


def may_be_sitemap(url: str, media_type: str) -> bool:
    """Anything but a web page, which many sites send for any address at all."""
    return "html" not in media_type
