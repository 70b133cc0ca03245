"""From the calls that a script made in R to the same calls in Python, and a verdict on each."""
