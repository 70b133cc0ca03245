"""The audit of saved results of the two bootstraps. finding.py is the way in."""
