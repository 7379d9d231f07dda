"""Images and palettes as files."""
