"""Moving in from another memory tool: its logs become snapshots, and its notes one proposal."""
