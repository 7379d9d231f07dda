"""What the segments are like, in figures, words and pictures."""
