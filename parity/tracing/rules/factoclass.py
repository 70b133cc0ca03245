"""What a traced call of FactoClass needs: its analysis by name, and nothing from the keyboard."""

from parity.tracing.draft import CannotRepeat, Draft, Given
from parity.tracing.inputs import Inputs

_ANALYSES = {"dudi.pca": "pca", "dudi.coa": "coa", "dudi.acm": "acm"}


def amend(draft: Draft, inputs: Inputs) -> None:
    arguments = draft.arguments
    arguments.pop("n_indi", None)  # the number of bars in a plot
    if arguments.pop("scanFC", Given(True)).value:
        raise CannotRepeat(
            "R asked for its numbers at the keyboard. In the script, add scanFC = FALSE."
        )
    named = (x.variable for x in draft.traced.arguments or () if x.name == "metodo")
    if (analysis := _ANALYSES.get(next(named, None) or "")) is None:
        raise CannotRepeat(f"The port has only these as metodo: {', '.join(_ANALYSES)}.")
    arguments["metodo"] = Given(analysis)
