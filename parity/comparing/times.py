"""Dates and times as text in the form that R prints, so that all their Python types compare."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd


def is_time(value: Any) -> bool:
    return isinstance(value, date | np.datetime64) and not pd.isna(value)


def time_text(value: Any, zone: Any = None) -> str:
    """A time that has a zone is shown on the clock of ``zone``, if that is given."""
    time = pd.Timestamp(value)
    if time.tz is not None:
        time = time.tz_convert(zone or time.tz).tz_localize(None)
    # R's doubles hold no nanoseconds.
    return str(time.round("us")).removesuffix(" 00:00:00")


def label_text(index: pd.Index) -> pd.Index:
    """The labels, with any dates among them as text."""
    has_times = index.dtype.kind in "MO" and index.nlevels == 1 and any(map(is_time, index))
    return index.map(lambda x: time_text(x) if is_time(x) else x) if has_times else index
