"""What is never captured, and what is masked before it is stored, whichever backend saw it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from minne_git.capture.events import any_installed
from minne_git.capture.item import Item
from minne_git.formats.markers import without_own_output
from minne_git.formats.secrets import MASK, mask
from minne_git.settings import Settings
from minne_git.text.encoding import unix_lines
from minne_git.text.folding import caseless
from minne_git.text.strings import one_line, printable, without_terminal_codes

_APPS = (
    *("com.1password.1password", "com.agilebits.onepassword7", "com.agilebits.onepassword-osx"),
    *("com.bitwarden.desktop", "com.lastpass.lastpassmacdesktop", "org.keepassxc.keepassxc"),
    *("com.apple.keychainaccess", "com.apple.Passwords"),
    *("1Password", "Bitwarden", "LastPass", "KeePassXC", "Keychain Access", "Passwords"),
    *("seahorse", "org.gnome.World.Secrets", "kwalletmanager5", "pinentry", "gcr-prompter"),
)
_DOMAINS = (
    *("1password.com", "bitwarden.com", "lastpass.com", "keepersecurity.com", "dashlane.com"),
    *("accounts.google.com", "login.microsoftonline.com", "appleid.apple.com"),
)
_PRIVATE_WINDOW = re.compile("incognito|private browsing|private window|inprivate", re.IGNORECASE)

MAX_LABEL_CHARACTERS = 2000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

# Raises MinneError if it cannot tell, and the text is then not stored at all.
Finder = Callable[[str], Iterable[tuple[int, int]]]


class Exclusions:
    def __init__(self, settings: Settings) -> None:
        apps, domains = settings.items("exclude_apps"), settings.items("exclude_domains")
        self._apps = {caseless(app) for app in (*_APPS, *apps)}
        self._domains = [_host(domain).lstrip("*.") for domain in (*_DOMAINS, *domains)]

    def reason(self, item: Item) -> str | None:
        if {caseless(item.app.strip()), caseless(item.bundle_id.strip())} & self._apps:
            return "its app is excluded"
        host = _host(item.url or "")
        if host and any(f".{host}".endswith(f".{domain}") for domain in self._domains):
            return "its host is excluded"
        # A document's or a mail's window is its title, which may well be about private browsing.
        if not (item.document or item.id) and _PRIVATE_WINDOW.search(item.window):
            return "it is from a private window"
        return None


def _host(url: str) -> str:
    url = url.strip().replace("\\", "/")
    try:
        host = urlsplit(url if "://" in url else f"//{url}").hostname or ""
        return (host if host.isascii() else host.encode("idna").decode()).rstrip(".")
    except ValueError:
        return ""


class Masking:
    """Makes an item fit to store: without our own output, and without secrets."""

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
        text = _UNSTORABLE.sub("\ufffd", without_terminal_codes(unix_lines(item.text)))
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
