"""Dates as people write them."""

import re
import warnings
from datetime import date, timedelta

import numpy as np
import pandas as pd

from pillarwise.rock.arrays import Words

_HAS_A_YEAR = re.compile(r"\b(\d{4}|\d{8})\b|\b\d{1,2}[-/. ]\w{1,9}[-/. ]\d{2}\b")
_DAY_ZERO = date(1899, 12, 30)
_YEAR_FIRST = re.compile(r"\d{4}")
_DAY_OR_MONTH = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+\d+")


def as_iso(columns: list[Words]) -> list[Words]:
    """The same columns, with each date as 2024-06-30. Text that is no date is left as it is.

    So is a date such as 01/02/2020, unless the others show whether the day or the month comes first.
    """
    texts = set(np.concatenate(columns).tolist()) - {""}
    pairs = [tuple(map(int, m.groups())) for m in map(_DAY_OR_MONTH.match, texts) if m]
    day_first = any(first > 12 for first, _ in pairs)
    month_first = any(second > 12 for _, second in pairs)
    orders = [day_first] if day_first != month_first else [True, False]
    read = {text: _read(text, orders) for text in texts}
    return [np.array([read.get(text, "") for text in column], dtype=object) for column in columns]


def _read(text: str, orders: list[bool]) -> str:
    """One date in ISO form, if it is the same with each of the `orders`, where True is day first."""
    if re.fullmatch(r"[1-5]\d{4}", text):  # a spreadsheet's count of days
        return (_DAY_ZERO + timedelta(int(text))).isoformat()
    if not _HAS_A_YEAR.search(text):
        return text
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of the order assumed
        readings = {
            pd.to_datetime(text, dayfirst=order and not _YEAR_FIRST.match(text), errors="coerce")
            for order in orders
        }
    if len(readings) > 1 or pd.isna(moment := readings.pop()):
        return text
    return text if re.fullmatch(r"\d{4}", text) else moment.date().isoformat()
