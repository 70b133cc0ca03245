"""A call written down, and the sides that make it: Python, R and the reference."""
