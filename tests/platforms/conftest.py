"""Seams for what macOS and Windows do. They show our calls, not how a system answers."""

import sys
from types import SimpleNamespace

import pytest


@pytest.fixture
def pretend(monkeypatch):
    """Have these modules, and no library, see another `sys.platform`."""

    def pretend(platform, *modules, **more):
        seen = SimpleNamespace(**vars(sys) | {"platform": platform} | more)
        for module in modules:
            monkeypatch.setattr(module, "sys", seen)

    return pretend
