"""From a table to explained segments, and a model that scores other tables."""
