"""Finding what is wrong with a memory and its surroundings, and mending what is safe to."""
