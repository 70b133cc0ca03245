"""Fuzzy clustering: ``fuzzyclus``, which also reduces the dimensions, and e1071's ``cmeans``."""
