"""What each call should give, worked out from its arguments alone, plainly and densely.

Nothing here imports the port or the rest of the harness, and a test holds it to that.
"""
