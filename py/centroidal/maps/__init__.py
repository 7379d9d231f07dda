"""Pictures of wide rows in a plane."""
