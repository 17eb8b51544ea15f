"""``crawl``: a site in, a web archive out."""

from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.files import PathLike
from fidelign.crawling.addresses import Site
from fidelign.crawling.archive import open_archive
from fidelign.crawling.client import Client
from fidelign.crawling.crawler import Crawler
from fidelign.crawling.report import CrawlReport
from fidelign.options.checks import gather
from fidelign.options.crawl import CrawlOptions


def crawl(
    url: str,
    output: PathLike,
    *,
    langs: Languages | None = CrawlOptions.langs,
    under: str = CrawlOptions.under,
    delay: float = CrawlOptions.delay,
    max_pages: int = CrawlOptions.max_pages,
    max_bytes: int = CrawlOptions.max_bytes,
    max_page_bytes: int = CrawlOptions.max_page_bytes,
    max_redirects: int = CrawlOptions.max_redirects,
    max_depth: int = CrawlOptions.max_depth,
    timeout: float = CrawlOptions.timeout,
) -> CrawlReport:
    """Fetch a site's documents into a .warc.gz file, or go on with the crawl that it holds.

    See ``CrawlOptions``. A crawl that finds no document at all raises ``InputError``.
    """
    options = gather(CrawlOptions, locals())
    site = Site(url)
    with open_archive(Path(output), site) as archive, Client(site, options) as client:
        return Crawler(site, archive, client, options).run()
