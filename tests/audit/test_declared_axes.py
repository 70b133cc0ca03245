"""The audit takes the axes of a model's arrays from the declarations of its fields."""

from pathlib import Path

import numpy as np

from clustrd_py import read_r
from parity.auditing.regression.fields import AXES


def test_every_array_that_r_saved_has_its_axes():
    fit = read_r(Path(__file__).with_name("files") / "crossval-msc.rds", fits=False)
    fields = fit | {f"validation${name}": value for name, value in fit["validation"].items()}
    arrays = {name: x for name, x in fields.items() if hasattr(x, "dims") or hasattr(x, "axes")}
    ranks = {name: np.ndim(x) for name, x in arrays.items() if name not in ("model", "fit.time")}
    assert len(ranks) > 10
    assert {name: len(AXES.get(name, "")) for name in ranks} == ranks
