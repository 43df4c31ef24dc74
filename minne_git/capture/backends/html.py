"""Web pages (.html), reduced to their main text."""

import re
from collections.abc import Iterator
from pathlib import Path

from minne_git.capture.backends._files import document, optional, require_size
from minne_git.capture.backends._markup import Html
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item
from minne_git.text.dates import first_time
from minne_git.text.encoding import NotText, decode, decode_labelled

_DATES = ("article:published_time", "datepublished", "date", "dcterms.created", "dc.date")
_CHARSET = re.compile(rb"<meta[^<>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{1,40})"')


@hookimpl
def minne_read_file(path: Path) -> Iterator[Item] | None:
    return _read(path) if path.suffix.lower() in (".html", ".htm", ".xhtml") else None


def _read(path: Path) -> Iterator[Item]:
    require_size(path, 20)
    trafilatura = optional("trafilatura", "trafilatura")
    html = _decode(path.read_bytes())
    page = Html(html)
    main = trafilatura.extract(html, output_format="markdown", include_comments=False)
    saved_from = _SAVED_FROM.findall(html[:2000])
    addresses = (*saved_from, page.meta.get("canonical", ""), page.meta.get("og:url", ""))
    dates = [*(page.meta.get(key, "") for key in _DATES), *_PUBLISHED.findall(html)]
    text = main or page.text
    yield document(
        path,
        "Web page",
        text,
        title=page.meta.get("title", ""),
        author=(page.meta.get("author") or page.meta.get("dc.creator", "")) if text else "",
        time=first_time(*dates, page.meta.get("time", "")),
        url=next((url for url in addresses if url.startswith(("http://", "https://"))), ""),
    )


def _decode(data: bytes) -> str:
    try:
        return decode(data)
    except NotText:
        if b"\0" in data:
            raise
    declared = _CHARSET.search(data[:4096])
    return decode_labelled(data, declared[1].decode().lower() if declared else None)
