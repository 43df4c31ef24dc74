"""Making an item fit to store: without our own output, and without secrets."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from minne_git.capture.discovery import any_installed
from minne_git.capture.item import Item
from minne_git.formats.marking import without_own_output
from minne_git.formats.secrets import MASK, mask
from minne_git.text.encoding import unix_lines
from minne_git.text.strings import one_line, printable

MAX_LABEL_CHARACTERS = 2000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

# Raises MinneError if it cannot tell, and the text is then not stored at all.
Finder = Callable[[str], Iterable[tuple[int, int]]]


class Masking:
    def __init__(self, extra: Finder | None = None) -> None:
        self._extra = extra

    @classmethod
    def installed(cls) -> Masking:
        if not any_installed():
            return cls()
        from minne_git.capture.plugins import load_plugins

        plugins = load_plugins(builtin=False)
        plugins.warn_of_failures()
        return cls(plugins.secret_spans)

    def clean(self, item: Item) -> Item:
        text = _UNSTORABLE.sub("\ufffd", unix_lines(item.text))
        return replace(
            item,
            text=self.text(without_own_output(text)),
            app=self._label(item.app),
            bundle_id=self._label(item.bundle_id),
            window=self._label(item.window),
            url=self._label(item.url) if item.url else None,
            page=self._label(item.page) if item.page else None,
            speaker=self._label(item.speaker)[:100] if item.speaker else None,
        )

    def text(self, text: str) -> str:
        if not text:
            return text
        text = mask(text)[0]
        kept: list[str] = []
        position = 0
        for start, end in sorted(self._extra(text)) if self._extra else ():
            if start == end:
                continue
            if start >= position:  # Otherwise it overlaps the span before, and shares its mask.
                kept.append(text[position:start])
            position = max(position, end)
        return MASK.join([*kept, text[position:]])

    def _label(self, text: str) -> str:
        return printable(one_line(self.text(text)))[:MAX_LABEL_CHARACTERS]
