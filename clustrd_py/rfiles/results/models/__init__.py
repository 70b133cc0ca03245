"""Models of pls in a file.

``facts`` takes a model apart and builds it again, and ``rowless`` is what one with ``model=False``
comes back as. R sees the list of ``mvr``, whose ``terms`` hold the ``code`` for new data.
"""
