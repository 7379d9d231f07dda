"""Hot loops over the bytes of a table."""
