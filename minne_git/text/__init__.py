"""The one way to decode, fold, split and stem text, and to read a date in it."""
