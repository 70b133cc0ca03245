"""What the calls of PCA, CA, MCA and FAMD need: no graph, and positions from 0."""

from parity.calls.steps import Step
from parity.tracing.draft import CannotRepeat, Draft, Given
from parity.tracing.inputs import Inputs, as_list

_CHOICES = ("ind_sup", "row_sup", "col_sup", "quanti_sup", "quali_sup", "sup_var")


def amend(draft: Draft, inputs: Inputs) -> None:
    arguments = draft.arguments
    for name in ("graph", "axes"):  # these only show something
        arguments.pop(name, None)
    if "object" in arguments and not isinstance(arguments["object"].value, Step):
        raise CannotRepeat("It is given an analysis that no repeated call made.")
    for name in arguments.keys() & _CHOICES:
        items = as_list(arguments[name].value)
        if all(type(item) is int for item in items):
            arguments[name] = Given([item - 1 for item in items])
