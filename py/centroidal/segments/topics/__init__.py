"""Topics of a column of texts, by their words or by their meaning."""
