"""What the clustering functions return: read-only fields, labelled when they are read."""
