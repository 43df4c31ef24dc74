import re

from scripts.reference import ROOT, surface


def test_the_public_api_and_the_flags_are_as_pinned():
    """Programs rely on every line. Add one with scripts/reference.py, and never take one away."""
    assert surface() == (ROOT / "tests/compatibility/surface.txt").read_text(encoding="utf-8")


def test_every_public_member_is_documented():
    documented = set(re.findall(r"`(?:Memory\.)?(\w+)", (ROOT / "docs/api.md").read_text("utf-8")))
    assert set(re.findall(r"(?m)^Memory\.(\w+)", surface())) - documented == set()
