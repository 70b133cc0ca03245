"""Rows that are unlike those a model was fitted to: their distances, and the limits of those."""
