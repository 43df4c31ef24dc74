"""Creating a memory and looking after it. Each module is named as its command is."""
