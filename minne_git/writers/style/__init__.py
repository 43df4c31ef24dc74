"""Style pages: how the owner writes, counted without a model."""
