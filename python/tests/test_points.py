"""The array operations under the policies, against plain Python."""

import math
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest
from dbt_assay.alerting.points import Points, by_dataset
from dbt_assay.alerting.series import mean_of_last
from dbt_assay.model.frames import Columns, from_arrow, to_frame, to_records
from hypothesis import given, settings
from hypothesis import strategies as st

COLUMNS: Columns = {"dataset": "label", "segment": "label", "metric": "text", "at": "timestamp", "value": "double"}
TEXT = st.sampled_from([None, "", "a", "A", "\N{GRINNING FACE}"])
TIME = st.sampled_from([None, datetime(2024, 1, 1, 0, 0, 0, 1, tzinfo=UTC)])
VALUE = st.sampled_from([None, 0.0, 1.5, 7.0])
ROWS = st.lists(st.tuples(st.sampled_from("xy"), TEXT, TEXT, TIME, VALUE), max_size=8)
FEW = settings(max_examples=30, deadline=None)


@FEW
@given(ROWS)
def test_rows_come_back_as_they_were_by_either_way_of_reading(rows: list[tuple]) -> None:
    types = [pa.string(), pa.string(), pa.string(), pa.timestamp("us"), pa.float64()]
    arrays = [pa.array([row[index] for row in rows], kind) for index, kind in enumerate(types)]
    for frame in (to_frame(rows, COLUMNS), from_arrow(pa.table(arrays, list(COLUMNS)), COLUMNS)):
        assert [tuple(record.values()) for record in to_records(frame)] == rows
        for name in "xyz":
            own = [tuple(record.values()) for record in by_dataset(frame)[name].records()]
            assert own == [row[1:] for row in rows if row[0] == name]


@FEW
@given(ROWS, ROWS)
def test_a_point_finds_the_first_row_that_agrees(rows: list[tuple], others: list[tuple]) -> None:
    found = Points.of(to_frame(rows, COLUMNS)).find_in(Points.of(to_frame(others, COLUMNS)), ["segment", "metric"])
    keys = [row[1:3] for row in others]
    assert found.tolist() == [keys.index(row[1:3]) if row[1:3] in keys else -1 for row in rows]


@FEW
@given(st.lists(st.lists(VALUE, max_size=6), max_size=3), st.integers(1, 4))
def test_the_mean_is_of_earlier_values_of_the_same_series(series: list[list], count: int) -> None:
    earlier = [[v for v in own[:at] if v is not None][-count:] for own in series for at in range(len(own))]
    values = np.array([value for own in series for value in own], dtype=float)
    means = mean_of_last(values, np.repeat(np.arange(len(series)), [len(own) for own in series] or 0), count)
    assert means.tolist() == pytest.approx([sum(own) / len(own) if own else math.nan for own in earlier], nan_ok=True)
