"""Erasing text or snapshots on request, from everywhere that this machine keeps them."""
