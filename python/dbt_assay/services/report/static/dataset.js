// The Dataset page: one observation and segment of one dataset.

const COLUMN_FIGURES = {
  correctness: "Correctness",
  uniqueness: "Uniqueness",
  distinct_count: "Distinct",
  empty_count: "Empty",
  min: "Minimum",
  max: "Maximum",
  mean: "Mean",
};
const COLUMN_LISTS = { top_value: "Top values", compressed_pattern: "Patterns", pii_count: "PII" };

function Kpis({ figures, scanFigures, accuracy }) {
  const { summary } = useContext(Data);
  const tiles = Object.entries(KPIS).flatMap(([metric, label]) => {
    const own = metric === "accuracy" ? accuracy : figureOf(figures, metric)?.value;
    const value = own ?? figureOf(scanFigures, metric)?.value;
    const hint = own == null && "at the scan";
    return value == null
      ? []
      : [html`<${Tile} label=${label} value=${inUnit(unitOf(summary, metric), value)} hint=${hint} />`];
  });
  return tiles.length ? html`<dl class="tiles">${tiles}</dl>` : html`<${Empty}>Nothing was measured here.<//>`;
}

function columnFigure(summary, column, figure, showTime = utcTime) {
  if (!figure) return NOTHING;
  const isTime = column.type_class === "time" && ["min", "max"].includes(figure.metric);
  return (
    (figure.isEstimate ? "≈ " : "") +
    (isTime ? showTime(figure.value * 1000) : inUnit(unitOf(summary, figure.metric), figure.value))
  );
}

function ColumnProfile({ dataset, column, rowCount }) {
  const { summary } = useContext(Data);
  const lists = Object.entries(COLUMN_LISTS).flatMap(([metric, label]) => {
    const rows = figuresOf(column.figures, metric)
      .filter((each) => each.value > 0)
      .map((each) => ({
        ...each,
        text: each.dimension,
        count: each.value,
        share: rowCount ? (100 * each.value) / rowCount : null,
      }))
      .sort((a, b) => b.count - a.count);
    return rows.length ? [html`<div><${Shares} label=${label} rows=${rows} /></div>`] : [];
  });
  const figures = Object.keys(summary.metrics)
    .map((metric) => figureOf(column.figures, metric))
    .filter(Boolean);
  return html`
    <div class="profile">
      <div>
        <dl class="pairs">
          ${column.data_type && html`<dt>Data type</dt><dd>${column.data_type}</dd>`}
          ${column.cardinality && html`<dt>Cardinality</dt><dd>${column.cardinality}</dd>`}
          ${figures.map((each) => html`<dt>${summary.metrics[each.metric].label}</dt><dd>${columnFigure(summary, column, each)}</dd>`)}
        </dl>
        <a href=${link("investigator", [dataset.dataset, column.column_name])}>Investigate</a>
      </div>
      ${lists}
    </div>`;
}

function Columns({ dataset, page, figures, text, isToday }) {
  const { summary } = useContext(Data);
  const [opened, setOpened] = useState(null);
  const known = new Map(page.columns.map((column) => [column.column_name, column]));
  const parts = text.split(",").filter((part) => part.trim());
  const rows = [...new Set([...known.keys(), ...figures.keys()])]
    .filter((name) => name != null && figureOf(figures.get(name), "completeness") !== undefined)
    .filter((name) => !parts.length || parts.some((part) => contains(name, part)))
    .map((name) => ({ ...known.get(name), column_name: name, figures: figures.get(name) }));
  const valueOf = (metric) => (row) => figureOf(row.figures, metric)?.value;
  const toggle = (row) => html`
    <button class="toggle" aria-expanded=${opened === row.column_name} onClick=${() => setOpened(opened === row.column_name ? null : row.column_name)}>
      ${row.column_name}
    </button> ${row.is_sensitive && html`<${Badge} of="sensitive" />`}`;
  const columns = [
    { title: "Column", value: (row) => row.column_name, cell: toggle },
    { title: "Type", value: (row) => row.type_class },
    {
      title: "Completeness",
      unit: "percent",
      value: valueOf("completeness"),
      cell: (row) => html`<${Meter} percent=${valueOf("completeness")(row)} />`,
    },
    ...(isToday ? [{ title: "Accuracy", unit: "percent", value: (row) => row.accuracy }] : []),
    ...Object.entries(COLUMN_FIGURES).map(([metric, title]) => ({
      title,
      unit: "number",
      value: valueOf(metric),
      cell: (row) => columnFigure(summary, row, figureOf(row.figures, metric), utcDate),
    })),
  ];
  const rowCount = figureOf(figures.get(null), "record_count")?.value;
  const detail = (row) =>
    row.column_name === opened && html`<${ColumnProfile} dataset=${dataset} column=${row} rowCount=${rowCount} />`;
  const empty = parts.length
    ? "No column matches."
    : rowCount === 0
      ? "There were no rows to profile."
      : "This scan profiled no columns.";
  return html`<${Section} title="Columns"><${Table} label="Columns" columns=${columns} rows=${rows} detail=${detail} empty=${empty} /><//>`;
}

function Rules({ page, figures }) {
  const rowCount = figureOf(figures, "record_count")?.value;
  const rows = figuresOf(figures, "rule_violations")
    .map((each) => ({
      ...page.rules.find((rule) => rule.rule_name === each.dimension),
      rule_name: each.dimension,
      violations: each.value,
    }))
    .sort((a, b) => b.violations - a.violations);
  const columns = [
    { title: "Rule", value: (row) => row.rule_name },
    {
      title: "Status",
      cell: (row) => html`<${Badge} of=${row.violations ? "broken" : rowCount ? "passed" : "no_data"} />`,
    },
    { title: "Violations", unit: "count", value: (row) => row.violations },
    {
      title: "Rows that pass",
      unit: "percent",
      cell: (row) => html`<${Meter} percent=${rowCount ? 100 - (100 * row.violations) / rowCount : null} />`,
    },
    { title: "Severity", value: (row) => row.severity },
    { title: "Description", wraps: true, value: (row) => row.description },
  ];
  return html`<${Section} title="Rules"><${Table} label="Rules" columns=${columns} rows=${rows} empty="No rule was checked." /><//>`;
}

function CustomMetrics({ figures }) {
  const rows = [...figures.values()].flat().filter((each) => each.metric.startsWith("custom."));
  const columns = [
    { title: "Metric", value: (row) => row.metric.slice("custom.".length) },
    { title: "Group", value: (row) => row.dimension },
    { title: "Value", unit: "number", value: (row) => row.value },
  ];
  return (
    rows.length > 0 &&
    html`<${Section} title="Custom metrics"><${Table} label="Custom metrics" columns=${columns} rows=${rows} /><//>`
  );
}

function Observation({ dataset, page, series, chosen, filters, columnText }) {
  const { source, summary } = useContext(Data);
  const load = () => (chosen.is_whole ? null : source.observation?.(dataset.dataset, chosen));
  const { value: fetched, error, isLoading } = useLoaded(load, `${dataset.dataset} ${chosen.key}`, summary);
  const figures = fetched
    ? figuresAt(unpacked(fetched), 0, filters.segment)
    : figuresAt(series, chosen.position, filters.segment);
  // What a delta scan says of the whole dataset belongs to no period, and is shown beside today's.
  const scan =
    chosen.period && chosen.is_latest ? page.observations.findIndex((each) => !each.period && each.is_latest) : -1;
  const isToday = chosen.is_latest && filters.segment == null;
  return html`
    <${Kpis} figures=${figures.get(null)} scanFigures=${figuresAt(series, scan, filters.segment).get(null)} accuracy=${isToday ? dataset.accuracy : null} />
    ${
      chosen.is_whole || fetched
        ? html`
          <${Columns} dataset=${dataset} page=${page} figures=${figures} text=${columnText} isToday=${isToday} />
          <${Rules} page=${page} figures=${figures.get(null)} />
          <${CustomMetrics} figures=${figures} />`
        : html`<${Empty}>
          ${isLoading ? "Loading…" : (error?.message ?? `This file holds only the newest profiles of each dataset. A report made with --select ${dataset.dataset} holds more.`)}
        <//>`
    }`;
}

function Diffs({ diffs }) {
  const count = (title, name) => ({ title, unit: "count", value: (diff) => diff[name] });
  const columns = [
    { title: "Compared with", cell: (diff) => html`<${DatasetLink} name=${diff.source} />` },
    { title: "At", cell: (diff) => utcTime(diff.scanned_at) },
    ...[
      count("New rows", "new"),
      count("Missing rows", "missing"),
      count("Changed rows", "changed"),
      count("Schema differences", "columns"),
    ],
    {
      title: "Changed columns",
      wraps: true,
      cell: (diff) =>
        Object.entries(diff.changed_by_column)
          .map(([name, rows]) => `${name} (${WHOLE.format(rows)})`)
          .join(", ") || NOTHING,
    },
  ];
  return html`<${Section} title="Diffs"><${Table} label="Diffs" columns=${columns} rows=${diffs} empty="No diff compares this dataset with another." /><//>`;
}

function LineageList({ title, names = [], ids = [] }) {
  const { datasets } = useContext(Data);
  const monitored = (name) =>
    html`<li><${DatasetLink} name=${name} /> ${datasets.has(name) && html`<${Badge} of=${datasets.get(name).status} />`}</li>`;
  const [shown, more] = useMore([...names.map(monitored), ...ids.map((id) => html`<li>${nodeName(id)}</li>`)], 12);
  return html`<div class="card"><h3>${title}</h3>${shown.length ? html`<ul>${shown}</ul>` : html`<${Note}>None<//>`}${more}</div>`;
}

function DatasetBody({ dataset, page, filters }) {
  const series = useMemo(() => unpacked(page.series), [page]);
  const choices = useMemo(() => choicesOf(page, dataset), [page]);
  const [columnText, setColumnText] = useState(filters.columns ?? "");
  const [period, time] = (filters.at ?? "").split("@");
  const asked = choices.find(
    (each) => (each.period ?? "scan") === period && Date.parse(each.observed_at) === Date.parse(time),
  );
  const chosen = asked ?? choices.findLast((each) => each.is_latest) ?? choices.at(-1);
  const describe = (each) =>
    each.label + (each.is_complete ? "" : " (running)") + (each.is_excluded ? " (excluded)" : "");
  const segments = segmentsOf(series);
  const { upstream, downstream, models, exposures } = page.lineage;
  return html`
    <div class="filters">
      <${DatasetSelect} page="datasets" dataset=${dataset} />
      ${chosen && html`<${Select} label=${chosen.period ? words(chosen.period) : "Scan"} value=${chosen.key} options=${choices.toReversed().map((each) => [each.key, describe(each)])} onChange=${(at) => setFilters({ at })} />`}
      ${segments.length > 0 && html`<${Filter} name="segment" label="Segment" all="Whole dataset" options=${segments} filters=${filters} />`}
      <${TextFilter} label="Columns" value=${columnText} placeholder="Names, with commas" onChange=${setColumnText} />
    </div>
    ${dataset.status === "learning" && html`<${Note}>There is too little history to judge drift yet, so no alert is not a pass.<//>`}
    ${
      chosen
        ? html`<${Observation} ...${{ dataset, page, series, chosen, filters, columnText }} />`
        : html`<${Empty}>No scan has measured this dataset.<//>`
    }
    <${Diffs} diffs=${page.diffs} />
    <${Section} title="Lineage">
      <div class="lineage">
        <${LineageList} title="Monitored upstream" names=${upstream} />
        <${LineageList} title="Downstream" names=${downstream} ids=${models} />
        <${LineageList} title="Exposures" ids=${exposures} />
      </div>
    <//>`;
}
