"""The plots. They read the public fields of results, and import matplotlib only when they draw.

Call them as methods of the results, or under R's names from ``clustrd_py.pls``.
"""
