"""The audit of a table with a column of cluster labels. finding.py is the way in."""
