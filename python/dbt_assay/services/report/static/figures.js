// Finding figures in a dataset's series, which report/dataset.py packs, and showing them.

const KPIS = {
  record_count: "Rows",
  completeness: "Completeness",
  correctness: "Correctness",
  accuracy: "Accuracy",
  valid_records: "Valid rows",
  uniqueness: "Uniqueness",
  total_record_count: "Total rows",
  record_freshness: "Fresh rows",
  table_freshness: "Since last change",
  size_bytes: "Size",
  undated_count: "Undated rows",
};
const OTHER_UNITS = { accuracy: "percent", size_bytes: "bytes" };

const unitOf = (summary, metric) => OTHER_UNITS[metric] ?? summary.metrics[metric]?.unit ?? "number";

// History stores nothing for a segment with no rows, so once it has appeared, no count is a count of 0.
const unpacked = (series) =>
  series.map(([segment, column, metric, dimension, isEstimate, first, values]) => ({
    segment,
    column,
    metric,
    dimension,
    isEstimate,
    at: (position) =>
      values[position - first] ?? (segment != null && metric === "record_count" && position >= first ? 0 : null),
  }));

// The figures of one observation and segment, by column. The table's own are under null.
function figuresAt(series, position, segment) {
  const found = series
    .filter((each) => each.segment === (segment ?? null) && each.at(position) != null)
    .map((each) => ({ ...each, value: each.at(position) }));
  return groupBy(found, (each) => each.column);
}

const figureOf = (figures, metric) => figures?.find((each) => each.metric === metric && each.dimension == null);
const figuresOf = (figures, metric) => (figures ?? []).filter((each) => each.metric === metric);

// What a person can choose between: a delta dataset's periods, and otherwise the scans. Oldest first.
function choicesOf(page, dataset) {
  const all = page.observations.map((each, position) => ({
    ...each,
    position,
    label: observationTime(each.observed_at, each.period, dataset.timezone),
  }));
  const isPeriodic = all.some((each) => each.period && each.is_latest);
  return all.filter((each) => Boolean(each.period) === isPeriodic && each.period !== "older");
}

const segmentsOf = (series) => distinct(series.map((each) => each.segment));

// `rows` have a `text`, a `count` of rows and a `share`.
const Shares = ({ label, rows, empty }) => html`
  <${Table}
    label=${label}
    rows=${rows}
    empty=${empty}
    columns=${[
      { title: label, wraps: true, value: (row) => row.text, cell: (row) => html`<code>${row.text}</code>` },
      {
        title: "Rows",
        unit: "count",
        value: (row) => row.count,
        cell: (row) => (row.isEstimate ? "≈ " : "") + inUnit("count", row.count),
      },
      { title: "Share", unit: "percent", cell: (row) => html`<${Meter} percent=${row.share} />` },
    ]}
  />`;
