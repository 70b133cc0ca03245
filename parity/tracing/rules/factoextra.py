"""What ``get_clust_tendency`` needs: no options of its picture, and no rows with gaps."""

import pandas as pd

from parity.tracing.draft import Draft, Given
from parity.tracing.inputs import Inputs


def amend(draft: Draft, inputs: Inputs) -> None:
    for name in ("graph", "gradient"):
        draft.arguments.pop(name, None)
    if (data := pd.DataFrame(draft.arguments["data"].value)).isna().any(axis=None):
        draft.arguments["data"] = Given(data.dropna())
        draft.notes.append("R leaves out the rows with gaps, so they were dropped here too.")
