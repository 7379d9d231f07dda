"""Hot loops over rows."""
