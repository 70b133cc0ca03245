"""What the harness and the audit derive from the declared fields of a model."""

from clustrd_py import pls
from clustrd_py.fields import fields_of

SIGNED_FIELDS = tuple(
    name
    for name, field in fields_of(pls.Mvr).items()
    if len(field.axes) == 2 and field.axes[1] == "component"
)
"""The matrices with a column for each component, which all change sign with it."""
