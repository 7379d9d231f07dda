"""Hot loops over pixels."""
