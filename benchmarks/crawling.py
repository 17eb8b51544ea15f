"""Crawling Apache's manual from a server on loopback, with no delay, beside wget."""

import os
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.measure import FIDELIGN, Result, Task, is_installed, measure


class _Handler(SimpleHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_: object) -> None:
        pass


def crawling(data: Path, work: Path) -> Iterator[Task]:
    """Both fetch only the documents, and stay on the server."""
    manual = data / "debian/usr/share/doc/apache2-doc/manual"
    os.environ["no_proxy"] = "127.0.0.1"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=manual)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, ours = f"http://127.0.0.1:{server.server_port}/", work / "fidelign.warc.gz"
        ours.unlink(missing_ok=True)
        costs = {"fidelign": measure(*FIDELIGN, "crawl", url, "-o", ours, "--delay", 0)}
        if is_installed("wget"):
            options = ["--mirror", "--no-if-modified-since", "--warc-file=wget", "--quiet"]
            options += ["--reject=png,gif,jpg,css,js", url]
            # Its status is 8 if any link is broken, and some in the manual are.
            costs["wget"] = measure(
                "sh", "-c", 'wget "$@" || [ $? = 8 ]', "", *options, folder=work
            )
        server.shutdown()
    results = [Result(tool, _pages(work / f"{tool}.warc.gz"), cost) for tool, cost in costs.items()]
    yield "Crawl Apache's manual", results


def _pages(archive: Path) -> str:
    from fidelign.formats.warc import list_pages

    return f"{sum(page.media_type == 'text/html' for page in list_pages(archive, [])):,} pages"
