"""Tables as people really save them: reading, the roles of columns, and writing."""
