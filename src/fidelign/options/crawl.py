"""Options of ``crawl``."""

from dataclasses import dataclass

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.options.checks import check_languages, check_range

LONGEST_WAIT = 3600  # seconds; a site that asks for more ends the run


@dataclass(frozen=True, kw_only=True)
class CrawlOptions:
    """Options of ``crawl``.

    Parameters
    ----------
    langs
        Two language codes, such as: de en. Pages marked as in any other are fetched last.
    under
        Follow only the links whose path begins with this.
    delay
        Seconds from one response to the next request. A longer Crawl-delay overrides it.
    max_pages
        Stop when the archive holds this many documents.
    max_bytes
        Stop before the archive's responses exceed this many bytes.
    max_page_bytes
        Leave out a document that is larger than this, as sent or unpacked.
    max_redirects
        The most redirects to follow in a row.
    max_depth
        The most links to follow in a row.
    timeout
        Seconds that one whole response may take.
    """

    langs: Languages | None = None
    under: str = "/"
    delay: float = 1.0
    max_pages: int = 10_000
    max_bytes: int = 2_000_000_000
    max_page_bytes: int = 50_000_000
    max_redirects: int = 5
    max_depth: int = 100
    timeout: float = 60.0

    def __post_init__(self) -> None:
        check_languages(self.langs)
        if not self.under.startswith("/"):
            raise OptionError(f"under must be a path such as /manual/, not {self.under!r}")
        check_range("delay", self.delay, 0, LONGEST_WAIT)
        check_range("max-pages", self.max_pages, 1)
        check_range("max-bytes", self.max_bytes, 1)
        check_range("max-page-bytes", self.max_page_bytes, 1, 256_000_000)
        check_range("max-redirects", self.max_redirects, 0)
        check_range("max-depth", self.max_depth, 0)
        check_range("timeout", self.timeout, 0.01, LONGEST_WAIT)
