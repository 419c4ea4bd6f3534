"""Checks the caller's frame and turns it into plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from dbt_assay.detection.arrays import Codes, Flags, Floats, Ints
from dbt_assay.detection.kinds import KINDS

REQUIRED = ("series_id", "kind", "ts", "value", "n")
DIRECTIONS = ("both", "up", "down")
ROUNDING = 1e-9


@dataclass(frozen=True)
class Inputs:
    """The frame's columns in the frame's order, with an index of each series' usable rows."""

    order: Ints  # The usable rows by series, then time.
    starts: Ints  # Where in `order` each series begins.
    kinds: Codes  # One for each series.
    microseconds: Ints
    value: Floats
    n: Floats
    is_accepted: Flags
    sensitivity: Floats
    direction: Codes
    min_change: Floats


def read_inputs(frame: pd.DataFrame, sensitivity: float, direction: str, min_change: float) -> Inputs:
    """The three settings apply wherever the frame has no column of their name, or a null in it."""
    missing = [name for name in REQUIRED if name not in frame.columns]
    if missing:
        raise ValueError(f"detect: the frame has no column {', '.join(missing)}. It needs {', '.join(REQUIRED)}.")
    for name in ("series_id", "kind", "ts"):
        _refuse(frame, frame[name].isna().to_numpy(), f"{name} is null. Fill it or drop the row.")

    series = pd.factorize(frame["series_id"])[0].astype(np.int64, copy=False)
    kind = _codes(frame["kind"], KINDS, "kind", KINDS[0])
    microseconds = _times(frame["ts"])
    value = _numbers(frame, "value", np.nan)
    usable = np.isfinite(value) & ~_flags(frame, "is_excluded")
    order, starts = _order(frame, series, kind, microseconds, usable)
    inputs = Inputs(
        order=order,
        starts=starts,
        kinds=kind[order[starts]],
        microseconds=microseconds,
        value=value,
        n=_numbers(frame, "n", np.nan),
        is_accepted=_flags(frame, "is_accepted"),
        sensitivity=_numbers(frame, "sensitivity", sensitivity),
        direction=np.broadcast_to(
            _codes(frame.get("direction", pd.Series([direction])), DIRECTIONS, "direction", direction), len(frame)
        ),
        min_change=_numbers(frame, "min_change", min_change),
    )
    is_bad_rate = usable & (kind == KINDS.index("rate")) & ((value < -ROUNDING) | (value > 1 + ROUNDING))
    _refuse(frame, is_bad_rate, "a rate is a share from 0 to 1. Divide a percentage by 100.")
    _refuse(frame, inputs.n < 0, "n is a number of rows, and cannot be negative.")
    _refuse(frame, ~(np.isfinite(inputs.sensitivity) & (inputs.sensitivity > 0)), "sensitivity must be above 0.")
    _refuse(frame, ~(inputs.min_change >= 0), "min_change must be 0 or more.")
    return inputs


def _refuse(frame: pd.DataFrame, is_bad: Flags, problem: str) -> None:
    if is_bad.any():
        row = frame.iloc[int(is_bad.argmax())]
        raise ValueError(f'detect: series "{row["series_id"]}" at {row["ts"]}: {problem}')


def _order(frame: pd.DataFrame, series: Ints, kind: Codes, times: Ints, usable: Flags) -> tuple[Ints, Ints]:
    is_in_order = ((series[1:] > series[:-1]) | ((series[1:] == series[:-1]) & (times[1:] >= times[:-1]))).all()
    order = np.arange(len(series)) if is_in_order else np.lexsort((times, series))

    def repeats(column: Ints | Codes) -> Flags:
        ordered = column[order]
        flags = np.zeros(len(column), dtype=bool)
        flags[order[1:]] = ordered[1:] == ordered[:-1]
        return flags

    continues = repeats(series)
    _refuse(frame, continues & repeats(times), "duplicate ts. Keep one row for each series and time.")
    _refuse(frame, continues & ~repeats(kind), "the kind changes. A series has one kind.")
    order = order[usable[order]]
    return order, np.flatnonzero(~repeats(series)[order])


def _codes(column: pd.Series, names: Sequence[str], what: str, default: str) -> Codes:
    """Returns each row's position in `names`."""
    codes, found = pd.factorize(column)
    labels = [*found, default]  # A null has code -1.
    for label in labels:
        if label not in names:
            nearest = get_close_matches(str(label).lower(), names, n=1)
            hint = f'Did you mean "{nearest[0]}"?' if nearest else f"Use one of {', '.join(names)}."
            raise ValueError(f'detect: unknown {what} "{label}". {hint}')
    return np.array([names.index(label) for label in labels], dtype=np.int8)[codes]


def _times(column: pd.Series) -> Ints:
    """Returns microseconds since 1970, in UTC."""
    if len(column) and pd.api.types.is_numeric_dtype(column):
        raise ValueError("detect: ts holds numbers. Convert them to times with pandas.to_datetime.")
    try:
        times = pd.DatetimeIndex(pd.to_datetime(column, utc=True, format="ISO8601", cache=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"detect: ts must hold times or ISO 8601 text: {error}") from error
    return times.tz_localize(None).to_numpy("datetime64[us]").view(np.int64)


def _numbers(frame: pd.DataFrame, name: str, default: float) -> Floats:
    if name not in frame.columns:
        return np.broadcast_to(np.float64(default), len(frame))
    try:
        numbers = frame[name].to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"detect: {name} must hold numbers: {error}") from error
    return numbers if np.isnan(default) else np.where(np.isnan(numbers), default, numbers)


def _flags(frame: pd.DataFrame, name: str) -> Flags:
    if name not in frame.columns:
        return np.broadcast_to(np.False_, len(frame))
    try:
        return frame[name].astype("boolean").to_numpy(dtype=bool, na_value=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"detect: {name} must hold true or false.") from error
