"""The searches, which see no names and no units."""
