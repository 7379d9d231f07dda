"""What to segment: rows, the customers behind transactions, or the topics of texts."""
