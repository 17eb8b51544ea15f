"""robots.txt, as RFC 9309 has it."""

import time
from typing import NamedTuple

from protego import Protego

from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.crawling.addresses import Address, resolve
from fidelign.crawling.client import NAME, Client, FetchError
from fidelign.formats.warc import REDIRECTS, unpack

_LARGEST = 5_000_000  # bytes; section 2.5 asks for 500 KiB or more
_REDIRECTS = 5  # section 2.3.1.2
_LIFETIME = 24 * 3600  # section 2.4
_RETRY = 600  # seconds before a file that could not be read is asked for again


class _Rules(NamedTuple):
    parsed: Protego
    failure: str
    expires: float


class Robots:
    """Each origin's rules, fetched when first needed. They set the client's delay."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._known: dict[str, _Rules] = {}

    def objection(self, address: Address) -> str:
        """Why this may not be fetched, or nothing if it may."""
        rules = self._rules(address.origin)
        if rules.failure:
            return f"robots.txt cannot be read ({rules.failure}), which forbids everything"
        return "" if rules.parsed.can_fetch(address.url, NAME) else "forbidden by robots.txt"

    def sitemaps(self, origin: str) -> list[str]:
        """The sitemaps that it names."""
        return list(self._rules(origin).parsed.sitemaps)

    def _rules(self, origin: str) -> _Rules:
        if origin not in self._known or self._known[origin].expires < time.monotonic():
            try:
                text, failure, lifetime = self._fetch(origin), "", _LIFETIME
            except (FetchError, InputError) as error:
                text, failure, lifetime = "", str(error), _RETRY
            parsed = Protego.parse(text)
            self._known[origin] = _Rules(parsed, failure, time.monotonic() + lifetime)
            rate = parsed.request_rate(NAME)
            spacing = rate.seconds / rate.requests if rate and rate.requests else 0
            if (asked := max(parsed.crawl_delay(NAME) or 0, spacing)) > self._client.delay:
                log.info(f"{origin}/robots.txt asks for {asked:g} s between requests")
                self._client.delay = asked
        return self._known[origin]

    def _fetch(self, origin: str) -> str:
        """The file's text. One that is missing or refused (4xx) sets no rules."""
        address = resolve(origin, "/robots.txt")
        for _ in range(_REDIRECTS + 1):
            if address is None:
                raise FetchError("off the site")
            reply = self._client.get(address, _LARGEST, None)
            if 200 <= reply.status < 300:
                body, packing = reply.body or b"", reply.headers.get("content-encoding", "")
                return unpack(body, packing, _LARGEST).decode("utf-8-sig", "replace")
            if reply.status not in REDIRECTS or "location" not in reply.headers:
                break
            address = resolve(address.url, reply.headers["location"])
        return ""
