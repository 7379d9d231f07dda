"""Elementary functions with the same bits in every runtime."""
