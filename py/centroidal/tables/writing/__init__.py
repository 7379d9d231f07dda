"""The original rows with columns added."""
