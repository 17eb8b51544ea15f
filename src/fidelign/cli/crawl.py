"""The command ``crawl``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, app
from fidelign.core.progress import log
from fidelign.options.crawl import CrawlOptions


@app.command(sort_key=20)
def crawl(
    url: str,
    /,
    *,
    output: Annotated[Path, OUTPUT],
    options: Annotated[CrawlOptions, FLAT] = CrawlOptions(),
) -> None:
    """Fetch a site's documents politely, into a web archive.

    Parameters
    ----------
    url
        Where to start. The crawl stays on this host.
    output
        The archive, SITE.warc.gz. If it holds an earlier crawl of this site, that crawl goes on.
    """
    log.info(fidelign.crawl(url, output, **asdict(options)))
