"""The harness that compares the port with R."""
