"""From Python values to the bytes of an R file.

``values`` and ``columns`` make nodes, ``serializer`` turns those into bytes, and ``destination``
packs them into a file in one atomic step.
"""
