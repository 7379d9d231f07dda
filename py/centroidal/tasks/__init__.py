"""The jobs that the page and the command both call."""
