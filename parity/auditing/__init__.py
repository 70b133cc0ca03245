"""The audit of fits that R saved. run.py is the way in, and docs/audit.md the manual."""

# For each fit's search. It stands here so that the command line need not import numba.
DEFAULT_SECONDS = 10.0
