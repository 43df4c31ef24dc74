"""Several machines, with any git remote as the server."""
