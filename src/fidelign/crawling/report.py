"""What a crawl got, and what it left out."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class CrawlReport:
    """``pages`` and ``size`` count the whole archive, ``new_pages`` and ``requests`` this run.

    ``skipped`` has the cause for each address that gave no document. ``stopped`` says why
    ``waiting`` addresses were not tried, and is empty if the crawl came to its end.
    """

    output: Path
    pages: int
    size: int
    new_pages: int
    requests: int
    skipped: dict[str, str]
    waiting: int
    stopped: str

    def __str__(self) -> str:
        lines = [
            f"{self.output} holds {self.pages:,} pages ({self.size / 1e6:,.1f} MB); "
            f"{self.new_pages:,} are new, from {self.requests:,} requests"
        ]
        by_cause = defaultdict(list)
        for url, cause in self.skipped.items():
            by_cause[cause].append(url)
        for cause, urls in by_cause.items():
            more = f" and {len(urls) - 1:,} more" if urls[1:] else ""
            lines.append(f"left out, {cause}: {urls[0]}{more}")
        if self.stopped:
            lines.append(f"stopped with {self.waiting:,} addresses waiting: {self.stopped}")
        return "\n".join(lines)
