"""Erasing: on request, and when snapshots expire."""
