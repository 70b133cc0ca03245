"""Discriminant analysis by PLS: a regression on the indicators of the classes."""
