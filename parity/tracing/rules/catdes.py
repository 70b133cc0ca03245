"""What a traced call of catdes needs: the column of groups by name, or counted from 0."""

import pandas as pd

from parity.tracing.draft import Draft, Given
from parity.tracing.inputs import Inputs


def amend(draft: Draft, inputs: Inputs) -> None:
    data, column = draft.arguments.get("donnee"), draft.arguments.get("num_var")
    if not (data and column and isinstance(column.value, int)):
        return
    names = data.value.columns.tolist() if isinstance(data.value, pd.DataFrame) else []
    name = names[column.value - 1] if 0 < column.value <= len(names) else None
    is_clear = isinstance(name, str) and names.count(name) == 1
    draft.arguments["num_var"] = Given(name if is_clear else column.value - 1)
