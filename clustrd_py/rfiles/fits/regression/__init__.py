"""Models of pls that R saved, as this package's results."""
