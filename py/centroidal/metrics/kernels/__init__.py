"""Hot loops of the scores."""
