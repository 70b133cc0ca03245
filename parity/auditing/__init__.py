"""The audit of fits that R saved. run.py is the way in, and docs/audit.md the manual."""
