"""The one comparator: fields, alignment, tolerances and verdicts."""
