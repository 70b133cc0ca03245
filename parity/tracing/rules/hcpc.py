"""What a traced call of HCPC needs: its analysis, and none of the arguments that only draw."""

from parity.calls.steps import Step
from parity.tracing.draft import CannotRepeat, Draft
from parity.tracing.inputs import Inputs


def amend(draft: Draft, inputs: Inputs) -> None:
    arguments = draft.arguments
    for name in ("graph", "graph_scale"):
        arguments.pop(name, None)
    res = arguments.get("res")
    if res and not (isinstance(res.value, Step | list) or hasattr(res.value, "shape")):
        raise CannotRepeat("It is given an analysis that no repeated call made, such as an MFA.")
