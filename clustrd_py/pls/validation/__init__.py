"""Cross-validation: the segments, the fits of the folds, and what is learned from them."""
