"""Hot loops of the depot searches."""
