"""The numerics that all methods share, from reading the data to judging a partition."""
