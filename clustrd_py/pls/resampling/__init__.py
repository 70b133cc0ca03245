"""Many refits of a model: resamples, double cross-validation and permutations."""
