"""``parity.compare_saved``, which starts in objects.py."""
