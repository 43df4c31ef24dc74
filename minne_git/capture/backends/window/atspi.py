"""The Linux desktop, through AT-SPI's D-Bus interface."""

import os
import time
from functools import cached_property
from typing import Any

from minne_git.capture.backends._files import optional
from minne_git.capture.backends.window.reader import MAX_CHARACTERS, Kind, Window
from minne_git.errors import MinneError

_ACCESSIBLE, _TEXT = "org.a11y.atspi.Accessible", "org.a11y.atspi.Text"
_PROPERTIES = "org.freedesktop.DBus.Properties"
_ROOT = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
_PATIENCE = 1
_SEARCH_SECONDS = 5

# The numbers of AtspiStateType and AtspiRole.
_ACTIVE, _SHOWING, _MANAGES_DESCENDANTS = 1, 25, 31
_PASSWORD, _STATIC = 40, 116
_DOCUMENTS = (82, 95)  # Frame and web.
_NAMED = (29, 56, _STATIC)  # Label, table cell and static text may have only a name.
# Menu, menu bar, menu item, button, scroll bar, toggle button and toolbar.
_CONTROLS = (33, 34, 35, 43, 48, 62, 63)


class AtspiDesktop:
    def __init__(self) -> None:
        self._bus: _Bus | None = None
        self._front: tuple[str, _Node] | None = None
        self._next_search = 0.0

    def foreground(self) -> Window | None:
        try:
            self._bus = self._bus or _Bus()
            # Asking every app costs far more than asking the window that was in front.
            if self._front and not self._front[1].has(_ACTIVE):
                self._front, self._next_search = None, 0
            if not self._front and time.monotonic() >= self._next_search:
                self._front = _search(self._bus)
                self._next_search = time.monotonic() + _SEARCH_SECONDS
        except MinneError:
            self._bus = self._front = None
            raise
        if not self._front:
            return None
        app, frame = self._front
        # A private window is known by its title, so one that will not give it is not read.
        title = frame.name()
        return None if title is None else Window(app, "", title, frame)


def _search(bus: "_Bus") -> tuple[str, "_Node"] | None:
    for app in _Node(bus, *_ROOT).children():
        for frame in app.children():
            if frame.has(_ACTIVE) and (name := app.name()):
                return name, frame
    return None


class _Bus:
    def __init__(self) -> None:
        self._jeepney = optional("jeepney", "jeepney")
        connect = optional("jeepney.io.blocking", "jeepney").open_dbus_connection
        try:
            if not (address := os.environ.get("AT_SPI_BUS_ADDRESS")):
                with connect("SESSION") as self._connection:
                    where = ("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus")
                    address = self.call(*where, "GetAddress", patience=10)
            self._connection = connect(address or "")
        except (OSError, KeyError, ValueError, RuntimeError):
            raise _unreachable() from None
        # Chromium marks a window as active only once something listens for that.
        registry = (_ROOT[0], "/org/a11y/atspi/registry", _ROOT[0])
        self.call(*registry, "RegisterEvent", "s", "window:activate", patience=10)

    def call(
        self,
        name: str,
        path: str,
        interface: str,
        method: str,
        signature: str | None = None,
        *arguments: object,
        patience: int = _PATIENCE,
    ) -> Any:
        """Call a D-Bus method. Return None if the app does not answer, or the element is gone."""
        address = self._jeepney.DBusAddress(path, name, interface)
        message = self._jeepney.new_method_call(address, method, signature, arguments)
        try:
            reply = self._connection.send_and_get_reply(message, timeout=patience)
        except TimeoutError:
            return None
        except OSError:
            self._connection.close()
            raise _unreachable() from None
        is_error = reply.header.message_type == self._jeepney.MessageType.error
        return None if is_error or not reply.body else reply.body[0]


class _Node:
    def __init__(self, bus: _Bus, name: str, path: str) -> None:
        self._bus, self._where = bus, (name, path)
        self._states = 0

    def kind(self) -> Kind:
        # An element whose role is unknown might be a password field.
        if not self.has(_SHOWING) or self._role is None:
            return "hidden"
        if self._role == _PASSWORD:
            return "password"
        if self._role in _CONTROLS:
            return "control"
        if self._role in _DOCUMENTS:
            return "document"
        return "run" if self._role == _STATIC else "content"

    def text(self) -> str:
        if _TEXT in (self._call(_ACCESSIBLE, "GetInterfaces") or ()):
            length = self._property(_TEXT, "CharacterCount") or 0
            # Some toolkits give nothing for a range that ends past the text.
            return str(self._call(_TEXT, "GetText", "ii", 0, min(length, MAX_CHARACTERS)) or "")
        return (self.name() or "") if self._role in _NAMED else ""

    def url(self) -> str:
        # Firefox calls it DocURL, and Chromium and WebKit call it URI.
        about = ("org.a11y.atspi.Document", "GetAttributeValue", "s")
        return str(self._call(*about, "DocURL") or self._call(*about, "URI") or "")

    def children(self) -> list["_Node"]:
        # A spreadsheet would list a billion cells.
        is_virtual = self._states >> _MANAGES_DESCENDANTS & 1
        if is_virtual and self._property(_ACCESSIBLE, "ChildCount") not in range(2000):
            return []
        found = self._call(_ACCESSIBLE, "GetChildren") or ()
        return [_Node(self._bus, name, path) for name, path in found if name]

    def name(self) -> str | None:
        name: str | None = self._property(_ACCESSIBLE, "Name")
        return name

    def has(self, state: int) -> bool:
        self._states = (self._call(_ACCESSIBLE, "GetState") or [0])[0]
        return bool(self._states >> state & 1)

    @cached_property
    def _role(self) -> int | None:
        role: int | None = self._call(_ACCESSIBLE, "GetRole")
        return role

    def _property(self, interface: str, name: str) -> Any:
        variant = self._call(_PROPERTIES, "Get", "ss", interface, name)
        return variant[1] if variant else None

    def _call(
        self, interface: str, method: str, signature: str | None = None, *rest: object
    ) -> Any:
        return self._bus.call(*self._where, interface, method, signature, *rest)


def _unreachable() -> MinneError:
    return MinneError(
        "the accessibility bus cannot be reached",
        hint="install at-spi2-core, and start the watcher in your desktop session",
    )
