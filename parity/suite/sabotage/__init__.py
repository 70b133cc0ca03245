"""Prove the harness by breaking the port on purpose: no broken port may pass."""
