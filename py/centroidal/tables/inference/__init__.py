"""From cells to columns: the header, the roles and the spellings."""
