"""What `build.py` calls."""
