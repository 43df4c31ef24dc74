"""Writing claims onto pages, for every writer."""
