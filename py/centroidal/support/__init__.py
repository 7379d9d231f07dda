"""What every layer stands on. Nothing here knows of clustering."""
