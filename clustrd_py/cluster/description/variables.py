"""The columns of a table as people keep it: what each can say of segments, or why it cannot."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from clustrd_py.cluster.description.inputs import finite_numbers, lenient_factor
from clustrd_py.columns import as_factor, kind_of, refuse_written_numbers
from clustrd_py.errors import DataError, warn
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor

Statistic = Literal["mean", "mean year", "mean days", "percent"]

_EPOCH, _DAY, _DAYS_IN_A_YEAR = pd.Timestamp("1970-01-01"), pd.Timedelta(days=1), 365.2425
# Text is no set of categories if it has more values than this, or more than a few and few repeats.
_MOST_LEVELS, _FEW_LEVELS = 100, 7
# Up to this many numbers stored as text are taken for the codes of answers.
_MOST_CODES = 12
_NAME_OF_AN_ID = re.compile(r"(?i:(.*[\W_])?id([\W_].*)?|unnamed: 0)|.*[a-z]I[dD]")
_WRITTEN_DATE = re.compile(r"\d{1,4}([-/.])(\d\d?|[A-Za-z]{3})\1\d{1,4}([ T]\d.*)?")
_AN_ID = "An identifier: no two rows have the same value."


@dataclass(frozen=True)
class Variable:
    """A column that segments can be compared on."""

    statistic: Statistic
    values: Floats | Factor


def read_variable(name: str, column: pd.Series, fitted_as_number: bool | None) -> Variable | str:
    """The column, or the reason to leave it out. One that the fit used is read as it was there."""
    if column.isna().all():
        return "Empty."
    if fitted_as_number is False:
        return Variable("percent", as_factor(name, column, trusted=True).drop_unused())
    try:
        return _time(column) or _number_or_category(name, column, bool(fitted_as_number))
    except DataError as error:
        warn(f"A column is left out of the description. {error}")
        return str(error)


def date_of(year: float) -> pd.Timestamp:
    """The date that a "mean year" stands for."""
    return pd.Timestamp(np.datetime64(round((year - 1970) * _DAYS_IN_A_YEAR * 86_400), "s"))


def _time(column: pd.Series) -> Variable | None:
    content = pd.api.types.infer_dtype(column) if column.dtype == object else ""
    if column.dtype.kind == "m" or content == "timedelta":
        days = pd.to_timedelta(column) / _DAY
        return Variable("mean days", days.to_numpy(float, na_value=np.nan))
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind != "M" and content not in ("date", "datetime"):
        return None
    moments = pd.DatetimeIndex(pd.to_datetime(column, utc=column.dtype == object))
    days = (moments.tz_localize(None).as_unit("ms") - _EPOCH.as_unit("ms")) / _DAY.as_unit("ms")
    return Variable("mean year", 1970 + np.asarray(days, float) / _DAYS_IN_A_YEAR)


def _number_or_category(name: str, column: pd.Series, is_fitted: bool) -> Variable | str:
    kind = kind_of(name, column)
    if kind == "numeric":
        values = finite_numbers(name, column)
        is_id = not is_fitted and _numbers_the_rows(name, column, values)
        return _AN_ID if is_id else Variable("mean", values)
    if kind == "text":
        codes, distinct = pd.factorize(column)
        texts = pd.Series(distinct).astype(str).str.strip()
        blank = np.append(texts == "", True)[codes]
        if blank.all():
            return "Empty."
        if reason := _why_no_categories(name, column[~blank], texts[texts != ""]):
            return reason
        column = column.mask(blank) if (texts == "").any() else column
        if len(texts) <= _MOST_CODES:
            return Variable("percent", lenient_factor(name, column))
    factor = as_factor(name, column).drop_unused()
    # R's tables often hold their identifiers as factors.
    is_id = _FEW_LEVELS < len(factor.levels) == np.count_nonzero(factor.codes >= 0)
    return _AN_ID if is_id else Variable("percent", factor)


def _numbers_the_rows(name: str, column: pd.Series, values: Floats) -> bool:
    if len(values) <= _FEW_LEVELS:
        return False
    if _NAME_OF_AN_ID.fullmatch(name):
        return bool(column.is_unique and (values == values.round()).all())
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _why_no_categories(name: str, column: pd.Series, texts: pd.Series) -> str:
    """``column`` has no gaps, and ``texts`` has each of its values once."""
    filled = len(column)
    if len(texts) <= min(_MOST_LEVELS, max(_FEW_LEVELS, filled // 2)):
        return ""
    sample = texts.iloc[:200]
    found = f"{len(texts):,} different values in {filled:,} rows"
    if sample.str.fullmatch(_WRITTEN_DATE.pattern).mean() > 0.8:
        return f"Dates stored as text, such as {sample.iloc[0]!r}. Convert with pd.to_datetime."
    if sample.str.count(" ").mean() >= 2:
        return f"Free text: {found}. Read that of the typical rows, or code it into categories."
    # Digits of one length that never repeat are a key. Other written numbers need converting.
    are_ids = len(texts) == filled
    if not (are_ids and sample.str.isdecimal().all() and sample.str.len().nunique() == 1):
        first = column.head(1000)
        refuse_written_numbers(name, as_factor(name, first, trusted=True), first.index)
    if are_ids:
        return _AN_ID
    return f'Too many categories: {found}. Group them, or insist with .astype("category").'
