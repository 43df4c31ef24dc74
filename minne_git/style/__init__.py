"""How the owner writes: style pages, and drafts in their voice."""
