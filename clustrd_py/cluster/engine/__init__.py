"""What all clustering methods share: the design, the starts, the search and the k-means step."""
