"""Hot loops of the medoid searches."""
