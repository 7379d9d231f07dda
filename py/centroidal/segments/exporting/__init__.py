"""The files that a segmentation is taken away as."""
