"""The `where` conditions that pick parts of many datasets' history in one query."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from dbt_assay.model.metric_query import MetricQuery
from dbt_assay.store.dialect import Dialect


def since_by_dataset(dialect: Dialect, column: str, since: Mapping[str, datetime]) -> str:
    """A condition that `column` is at or after each dataset's own time. Datasets with the same time share a term."""
    datasets_by_time: dict[datetime, set[str]] = {}
    for dataset, time in since.items():
        datasets_by_time.setdefault(time, set()).add(dataset)
    terms = (
        f"dataset in {dialect.list(sorted(datasets))} and {column} >= {dialect.literal(time)}"
        for time, datasets in datasets_by_time.items()
    )
    return f"({' or '.join(terms) or '1 = 0'})"


def matches_any(dialect: Dialect, queries: Collection[MetricQuery]) -> str:
    """A condition for the rows of `assay_metrics` that any of the queries asks for.

    The warehouse tries every term on every row, so queries that differ only in dataset and start share one.
    """
    all_metrics = _union(query.metrics for query in queries)
    since_by_filters: dict[tuple[str, ...], dict[str, datetime]] = {}
    for query in _with_columns_merged(queries):
        filters = _common_filters(dialect, [query])
        if query.metrics != all_metrics:
            filters.insert(0, f"metric in {dialect.list(sorted(query.metrics))}")
        since = since_by_filters.setdefault(tuple(filters), {})
        since[query.dataset] = min(query.since, since.get(query.dataset, query.since))
    terms = [
        " and ".join([since_by_dataset(dialect, "observed_at", since), *filters])
        for filters, since in since_by_filters.items()
    ]

    # The bounds that hold for all terms are stated apart, because a warehouse may not push an `or` through the join.
    bounds = [
        f"metric in {dialect.list(sorted(all_metrics))}",
        f"dataset in {dialect.list(sorted({query.dataset for query in queries}))}",
        f"observed_at >= {dialect.literal(min(query.since for query in queries))}",
        *_common_filters(dialect, queries),
    ]
    return " and ".join([*bounds, f"({' or '.join(terms)})"])


def _with_columns_merged(queries: Collection[MetricQuery]) -> list[MetricQuery]:
    """Replaces queries that differ only in their lists of columns with one that lists them all."""
    columns_by_query: dict[MetricQuery, set[str]] = {}
    for query in queries:
        if query.columns is not None:
            columns_by_query.setdefault(replace(query, columns=None), set()).update(query.columns)
    merged = [replace(query, columns=frozenset(columns)) for query, columns in columns_by_query.items()]
    return [query for query in queries if query.columns is None] + merged


def _common_filters(dialect: Dialect, queries: Collection[MetricQuery]) -> list[str]:
    """The conditions on end, segment and column that every one of the queries is within."""
    ends = [query.until for query in queries if query.until]
    segments = [query.segments for query in queries if query.segments is not None]
    columns = [query.columns for query in queries if query.columns is not None]
    filters = []
    if len(ends) == len(queries):
        filters.append(f"observed_at <= {dialect.literal(max(ends))}")
    if len(segments) == len(queries):
        filters.append(_is_null_or_in(dialect, "segment", _union(segments)))
    if len(columns) == len(queries):
        filters.append(_is_null_or_in(dialect, "column_name", _union(columns)))
    return filters


def _is_null_or_in(dialect: Dialect, column: str, values: Collection[str]) -> str:
    if not values:
        return f"({column} is null)"
    return f"({column} is null or {column} in {dialect.list(sorted(values))})"


def _union(sets: Iterable[frozenset[str]]) -> set[str]:
    return set[str]().union(*sets)
