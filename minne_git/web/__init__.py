"""`minne web`: the memory in a browser. It parses, calls `Memory` and presents."""
