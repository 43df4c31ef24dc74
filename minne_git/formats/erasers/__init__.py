"""Taking what was forgotten out of text. Every machine gets the same bytes from the same input."""
