"""Proposals: stacking them, showing them and deciding on them."""
