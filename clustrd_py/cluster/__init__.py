"""clustrd: joint dimension reduction and clustering.

The modules here hold the public functions. Each folder imports only those before it in this list:

- ``engine`` has the numerics that all methods share.
- ``methods`` has a module for each method, and the table of them.
- ``results`` has what the functions return. It and ``description`` (``catdes``) are one layer.
"""
