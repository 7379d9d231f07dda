"""How many segments there are, if any."""
