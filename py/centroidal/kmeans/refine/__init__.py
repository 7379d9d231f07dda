"""Ways past the fixed point of Lloyd's loop."""
