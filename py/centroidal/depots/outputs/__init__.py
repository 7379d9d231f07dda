"""What is said of a plan, and the files that it is taken away as."""
