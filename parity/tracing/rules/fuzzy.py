"""What the calls of ``cmeans`` need: R pairs its arguments by position, and recycles weights."""

from dataclasses import replace

import numpy as np
import pandas as pd

from parity.tracing.draft import CannotRepeat, Draft, Given
from parity.tracing.inputs import Inputs


def amend(draft: Draft, inputs: Inputs) -> None:
    arguments = draft.arguments
    for name, ported in (("dist", "euclidean"), ("method", "cmeans")):
        if name in arguments and not ported.startswith(asked := str(arguments[name].value)):
            raise CannotRepeat(f"The port's cmeans has only the {name} {ported}, not {asked}.")
    if "rate_par" in arguments:
        draft.leave_out("rate_par")
    if "x" not in arguments:
        return
    x, centers = arguments["x"].value, arguments.get("centers")
    table = centers.value if centers else None
    if isinstance(table, pd.DataFrame) and list(table) != list(getattr(x, "columns", ())):
        unnamed = table.set_axis(range(table.shape[1]), axis=1)
        arguments["centers"] = replace(arguments["centers"], value=unnamed, by_position=True)
        draft.doubts.append("R names the centres' columns after the start's, not after x's.")
    if "weights" in arguments:
        weights = arguments["weights"].value
        if isinstance(weights, pd.Series) or np.size(weights) not in (1, len(x)):
            arguments["weights"] = Given(np.resize(weights, len(x)).tolist())
