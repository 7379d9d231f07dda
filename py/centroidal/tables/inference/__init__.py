"""From cells to columns: the roles and the spellings."""
