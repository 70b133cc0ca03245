"""Clusterings that R saved, as this package's results."""
