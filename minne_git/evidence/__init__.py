"""Comparing a claim with the source that it cites."""
