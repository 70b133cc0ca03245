"""The package's results in R's files. docs/formats.md describes the format.

A saved result is an ordinary R object, its ``view``, with one more attribute, the ``record``.
That holds checksums of the object, and the ``facts`` from which the result is built again.
``kinds`` says for each class what its facts are.
"""
