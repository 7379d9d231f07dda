"""The compiled parts of the assigners."""
