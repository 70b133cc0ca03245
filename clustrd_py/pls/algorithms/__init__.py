"""The fitting algorithms: plain functions from a standardised problem to its components."""
