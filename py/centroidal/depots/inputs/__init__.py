"""From the user's tables and arrays to a study."""
