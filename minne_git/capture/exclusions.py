"""What is never captured, whichever backend saw it."""

import re
from urllib.parse import urlsplit

from minne_git.capture.item import Item
from minne_git.settings import Settings
from minne_git.text.folding import caseless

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
