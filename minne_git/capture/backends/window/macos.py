"""The macOS desktop, through the Accessibility API."""

from typing import Any

from minne_git.capture.backends._files import optional
from minne_git.capture.backends.window.reader import Kind, Window
from minne_git.errors import MinneError

_PACKAGE = "pyobjc-framework-ApplicationServices"
_CONTROLS = ("AXMenuBar", "AXMenu", "AXToolbar", "AXButton", "AXPopUpButton", "AXScrollBar")
_WITH_TEXT = ("AXStaticText", "AXTextArea", "AXTextField")
_NO_SUCH_VALUE = (-25205, -25212)  # kAXErrorAttributeUnsupported and kAXErrorNoValue.
_SHOW_TEXT = "AXManualAccessibility"


class MacDesktop:
    def __init__(self) -> None:
        self._ax = optional("ApplicationServices", _PACKAGE)
        self._apps = optional("AppKit", _PACKAGE).NSRunningApplication
        self._quartz = optional("Quartz", _PACKAGE)
        self._pool = optional("objc", _PACKAGE).autorelease_pool
        self._system = self._ax.AXUIElementCreateSystemWide()
        self._ax.AXUIElementSetMessagingTimeout(self._system, 1.0)

    def foreground(self) -> Window | None:
        if not self._ax.AXIsProcessTrusted():
            raise MinneError(
                "macOS does not let the watcher read windows",
                hint="allow it in System Settings > Privacy & Security > Accessibility",
            )
        with self._pool():
            # NSWorkspace's frontmost app changes only while a run loop runs, and we have none.
            app = _Node(self._ax, self._system).get("AXFocusedApplication") or self._app_on_top()
            element = _Node(self._ax, app).get("AXFocusedWindow") if app else None
            if not element:
                return None
            error, pid = self._ax.AXUIElementGetPid(app, None)
            running = None if error else self._apps.runningApplicationWithProcessIdentifier_(pid)
            window = _WindowNode(self._ax, element, app)
            title = window.get("AXTitle")
            if running is None or title is None:
                return None
            name, bundle_id = running.localizedName() or "", running.bundleIdentifier() or ""
            return Window(str(name), str(bundle_id), str(title), window)

    def _app_on_top(self) -> Any:
        """Find the app in front by its window. Until it is read, Electron may report no focus."""
        quartz = self._quartz
        windows = quartz.CGWindowListCopyWindowInfo(
            quartz.kCGWindowListOptionOnScreenOnly, quartz.kCGNullWindowID
        )
        for window in windows or ():  # From front to back. Menus and the Dock have higher layers.
            if window["kCGWindowLayer"] == 0:
                app = self._ax.AXUIElementCreateApplication(window["kCGWindowOwnerPID"])
                return app if _Node(self._ax, app).get("AXFrontmost") else None
        return None


class _Node:
    def __init__(self, ax: Any, element: Any) -> None:
        self._ax, self._element = ax, element
        self._role = ""

    def kind(self) -> Kind:
        role, subrole = self.get("AXRole"), self.get("AXSubrole")
        if role is None or subrole is None:
            return "hidden"  # It might be a password field.
        self._role = str(role)
        if "AXSecureTextField" in (role, subrole):
            return "password"
        if role in _CONTROLS:
            return "control"
        return "document" if role == "AXWebArea" else "content"

    def text(self) -> str:
        value = self.get("AXValue") if self._role in _WITH_TEXT else None
        return str(value) if isinstance(value, str) else ""

    def url(self) -> str:
        return str(self.get("AXURL") or "")

    def children(self) -> list["_Node"]:
        return [_Node(self._ax, child) for child in self.get("AXChildren") or ()]

    def get(self, attribute: str) -> Any:
        """Return an attribute: empty if the element has none, None if it could not be asked."""
        error, value = self._ax.AXUIElementCopyAttributeValue(self._element, attribute, None)
        if error:
            return "" if error in _NO_SUCH_VALUE else None
        return value


class _WindowNode(_Node):
    def __init__(self, ax: Any, element: Any, app: Any) -> None:
        super().__init__(ax, element)
        self._app = app

    def children(self) -> list[_Node]:
        """Ask the app to show its text first, which Electron apps such as Slack need.

        An excluded app never gets this far. The text may take until the next read to appear.
        """
        if not _Node(self._ax, self._app).get(_SHOW_TEXT):
            # Other apps answer with an error, as does older Electron even though it obeys.
            self._ax.AXUIElementSetAttributeValue(self._app, _SHOW_TEXT, True)
        return super().children()
