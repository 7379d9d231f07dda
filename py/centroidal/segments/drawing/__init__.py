"""Where the rows of a segmentation are drawn, and its run as frames."""
