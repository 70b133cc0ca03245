"""From a judged trace to a Python script that makes the same calls, with its inputs beside it."""
