"""The walk through a site. A rerun makes the same walk, and asks only for what is not stored."""

import time
from collections.abc import Iterable
from functools import partial

from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.crawling.addresses import (
    Address,
    Site,
    is_document,
    is_trap,
    may_be_document,
    may_be_sitemap,
    resolve,
)
from fidelign.crawling.archive import Archive
from fidelign.crawling.client import Client, FetchError, StopError
from fidelign.crawling.frontier import Frontier, Rank, Visit
from fidelign.crawling.leads import LARGEST_SITEMAP, Lead, page_leads, sitemap_leads
from fidelign.crawling.report import CrawlReport
from fidelign.crawling.robots import Robots
from fidelign.formats.warc import REDIRECTS, TooLargeError, unpack
from fidelign.options.crawl import CrawlOptions
from fidelign.text.codes import base, language_in_name

_MOST_SITEMAPS = 1000
_MOST_WAITING = 1_000_000
_MOST_FAILURES = 10  # addresses in a row
_PROGRESS_SECONDS = 10
_NO_DOCUMENT = "not a document"


class _LeftOutError(Exception):
    """An address gives no document, for the reason in the message."""


class Crawler:
    """One run."""

    def __init__(self, site: Site, archive: Archive, client: Client, options: CrawlOptions) -> None:
        self._site, self._archive, self._client, self._options = site, archive, client, options
        self._robots, self._frontier = Robots(client), Frontier()
        self._languages = {base(tag) for tag in options.langs or ()}
        self._skipped: dict[Address, str] = {}
        self._sitemaps: set[str] = set()
        self._guess: Address | None = None  # a sitemap that nothing names
        self._failures = 0

    def run(self) -> CrawlReport:
        """Crawl to the end or to a cap."""
        archive, frontier, start = self._archive, self._frontier, self._site.start
        before, stopped, shown = archive.pages, "", time.monotonic()
        if before:
            log.info(f"going on from the {before:,} pages in {archive.path}")
        frontier.add(start, Rank.PAGE, 0)
        try:
            while visit := frontier.first():
                reached = self._visit(visit)
                if visit.address == start and reached:
                    self._find_sitemaps(reached.origin)
                if time.monotonic() > shown + _PROGRESS_SECONDS:
                    shown = time.monotonic()
                    log.info(f"{archive.pages:,} pages stored, {len(frontier):,} addresses waiting")
        except StopError as error:
            stopped = str(error)
        if not archive.pages:
            cause = stopped or self._skipped.get(start, _NO_DOCUMENT)
            raise InputError(f"no page could be fetched from {start.url}: {cause}")
        skipped = {each.url: cause for each, cause in self._skipped.items() if each != self._guess}
        counts = archive.pages, archive.size, archive.pages - before, self._client.requests
        return CrawlReport(archive.path, *counts, skipped, len(frontier), stopped)

    def _visit(self, visit: Visit) -> Address | None:
        """Get a page and queue its links. The result is where its redirects led."""
        chain, is_sitemap = [visit.address], visit.rank == Rank.SITEMAP
        self._skipped.pop(visit.address, None)
        try:
            while (body := self._get(chain[-1], is_sitemap)) is None:
                chain.append(self._redirect(chain))
                if chain[-1].key in self._frontier.done:
                    break
            else:
                url, headers = chain[-1].url, self._archive.records[chain[-1].url].headers
                leads = sitemap_leads(url, body) if is_sitemap else page_leads(url, headers, body)
                self._queue(leads, visit)
        except (_LeftOutError, FetchError) as error:
            self._skipped[visit.address] = str(error)
        except InputError as error:
            self._skipped[visit.address] = f"its links cannot be read ({error})"
        for address in chain:
            self._frontier.finish(address)
        return chain[-1] if chain[-1].url in self._archive.records else None

    def _redirect(self, chain: list[Address]) -> Address:
        url = chain[-1].url
        target = resolve(url, self._archive.records[url].headers["location"])
        if target is None or target not in self._site:
            raise _LeftOutError(
                f"redirected off the site{f' to {target.origin}' if target else ''}"
            )
        if target in chain:
            raise _LeftOutError("redirected in a loop")
        if len(chain) > self._options.max_redirects:
            del chain[1:]  # each of these may yet be reached in fewer steps
            raise _LeftOutError("redirected more often than --max-redirects")
        if not may_be_document(target) and chain[0].url not in self._sitemaps:
            raise _LeftOutError(_NO_DOCUMENT)
        return target

    def _get(self, address: Address, is_sitemap: bool) -> bytes | None:
        """The body, from the archive or else from the site. A redirect has none."""
        url, archive = address.url, self._archive
        limit = LARGEST_SITEMAP if is_sitemap else self._options.max_page_bytes
        too_large, note = f"larger than {limit:,} bytes", archive.note(url)
        body = None
        if url not in archive.records or note not in ("", _NO_DOCUMENT, too_large):
            body = self._fetch(address, is_sitemap, limit, too_large)
        if note := archive.note(url):
            raise _LeftOutError(note)
        record = archive.records[url]
        if record.status in REDIRECTS and "location" in record.headers:
            return None
        if record.status != 200:
            raise _LeftOutError(f"HTTP {record.status}")
        return archive.read(url) if body is None else body

    def _fetch(self, address: Address, is_sitemap: bool, limit: int, too_large: str) -> bytes:
        """Put a response in the archive, or a note of why it is not there."""
        url, archive, options = address.url, self._archive, self._options
        room = options.max_bytes - archive.size
        if archive.pages >= options.max_pages:
            raise StopError("--max-pages is reached. Rerun with a higher one to go on")
        if self._failures >= _MOST_FAILURES:
            raise StopError(f"{self._failures} addresses in a row failed. Rerun later to go on")
        if objection := self._robots.objection(address):
            raise _LeftOutError(objection)
        self._failures += 1
        wants = partial(may_be_sitemap if is_sitemap else is_document, url)
        reply = self._client.get(address, min(limit, room), wants)
        self._failures = 0
        body = reply.body or b""
        if room < min(len(body), limit):
            raise StopError("--max-bytes is reached. Rerun with a higher one to go on")
        try:
            packing = reply.headers.get("content-encoding", "") if reply.status == 200 else ""
            body = unpack(body, packing, limit)
        except TooLargeError:
            archive.add_note(url, too_large)
        except InputError as error:
            raise FetchError(f"the body {error}") from None
        else:
            if reply.body is None:
                archive.add_note(url, _NO_DOCUMENT)
            else:
                archive.add(url, reply)
        return body

    def _find_sitemaps(self, origin: str) -> None:
        named = self._robots.sitemaps(origin)
        self._guess = None if named else resolve(origin, "/sitemap.xml")
        for address in filter(None, [self._guess, *(resolve(origin, each) for each in named)]):
            self._queue_sitemap(address)

    def _queue_sitemap(self, address: Address) -> None:
        if address not in self._site:
            self._skipped[address] = "a sitemap off the site"
        elif len(self._sitemaps) >= _MOST_SITEMAPS:
            self._skipped[address] = f"a sitemap beyond the first {_MOST_SITEMAPS:,}"
        else:
            self._sitemaps.add(address.url)
            self._frontier.add(address, Rank.SITEMAP, 0)

    def _queue(self, leads: Iterable[Lead], source: Visit) -> None:
        frontier, options = self._frontier, self._options
        for address, language, is_sitemap in leads:
            if is_sitemap:
                self._queue_sitemap(address)
            elif address.key in frontier.done or address not in self._site:
                continue
            elif frontier.rank(address) is not None:
                if language:
                    frontier.add(address, self._rank(address, language, source), source.depth + 1)
            elif not (address.path.startswith(options.under) and may_be_document(address)):
                continue
            elif source.depth >= options.max_depth:
                self._skipped[address] = "further away than --max-depth"
            elif is_trap(address):
                self._skipped[address] = "an address that repeats itself or is too long"
            elif len(frontier) >= _MOST_WAITING:
                self._skipped.setdefault(source.address, "some of its links, as the queue is full")
            else:
                frontier.add(address, self._rank(address, language, source), source.depth + 1)

    def _rank(self, address: Address, language: str | None, source: Visit) -> Rank:
        """A translation's own language links get no precedence, or a trap could take every turn."""
        marked = self._languages and (language or language_in_name(address.url))
        if marked and base(marked) not in self._languages:
            return Rank.LAST
        return Rank.TRANSLATION if language and source.rank >= Rank.PAGE else Rank.PAGE
