"""Results as typed frames, and frames as plain records. Times are UTC, and NULL text is None."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

# A label is text that repeats in many rows, and is read as a categorical.
ColumnType = Literal["text", "label", "integer", "double", "boolean", "timestamp"]
Columns = Mapping[str, ColumnType]

_DTYPES: dict[ColumnType, Any] = {"label": "category", "integer": "Int64", "double": "float64", "boolean": "bool"}


class ByDataset:
    """Looks up a frame's rows by dataset. A dataset that is not in the frame has no rows."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self._positions: Mapping[Any, Any] = frame.groupby("dataset").indices

    def __getitem__(self, dataset: str) -> pd.DataFrame:
        return self._frame.take(self._positions.get(dataset, []))


def to_frame(rows: Sequence[Sequence[Any]], columns: Columns) -> pd.DataFrame:
    """Columns are named by position, so it does not matter how a warehouse changes the case of names."""
    frame = pd.DataFrame(rows, columns=list(columns), dtype=object)
    return _typed([frame[name] for name in columns], columns)


def from_arrow(table: pa.Table, columns: Columns) -> pd.DataFrame:
    """Like `to_frame`, but makes no Python object for a number or a time, and only one for each distinct text."""
    return _typed(list(map(_from_arrow_column, table.columns, columns.values())), columns)


def to_records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows of plain Python values, with None for whatever is missing."""
    names = list(map(str, frame.columns))
    rows = zip(*(to_values(column) for _, column in frame.items()), strict=True)
    return [dict(zip(names, row, strict=True)) for row in rows]


def to_datetimes(times: np.ndarray) -> list[Any]:
    """Converts datetime64[us] in UTC to datetimes, and NaT to None. Each distinct time is converted once."""
    codes, distinct = pd.factorize(times)
    naive: list[datetime] = distinct.tolist()
    aware = [time.replace(tzinfo=UTC) for time in naive]
    return list(np.array([*aware, None])[codes])  # NaT has the code -1, which picks the None.


def to_values(column: pd.Series) -> list[Any]:
    """Plain Python values, with None for whatever is missing."""
    if column.dtype.kind == "M":
        return to_datetimes(column.to_numpy("datetime64[us]"))
    values = column.to_numpy(dtype=object, copy=True)
    values[pd.isna(values)] = None
    return list(values)


def _from_arrow_column(column: pa.ChunkedArray, column_type: ColumnType) -> pd.Series:
    if column_type not in ("text", "label", "integer"):
        return pd.Series(column.to_numpy(), copy=False)
    encoded = column.dictionary_encode().combine_chunks()
    distinct = encoded.dictionary.to_pylist()
    codes = encoded.indices.fill_null(-1).to_numpy()  # -1 is a categorical's NULL, and picks the None below.
    if column_type == "label":
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object)), copy=False)
    return pd.Series(np.array([*distinct, None], dtype=object)[codes], dtype=object, copy=False)


def _typed(series: Sequence[pd.Series], columns: Columns) -> pd.DataFrame:
    by_name = zip(columns, series, strict=True)
    return pd.DataFrame({name: _converted(column, columns[name]) for name, column in by_name}, copy=False)


def _converted(column: pd.Series, column_type: ColumnType) -> pd.Series:
    if column_type == "timestamp":
        return pd.to_datetime(column, utc=True, cache=False).dt.as_unit("us")
    return column if column_type == "text" else column.astype(_DTYPES[column_type])
