"""One module for each way of alternating between k-means and a choice of axes."""
