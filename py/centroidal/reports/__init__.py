"""What the features show their results with: HTML, SVG and recorded frames."""
