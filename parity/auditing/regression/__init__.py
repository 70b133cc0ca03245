"""The audit of pls's models."""
