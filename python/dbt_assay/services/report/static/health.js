// The Health page. What is broken comes first.

const STATUS_ORDER = ["anomalous", "no_data", "unchecked", "learning", "ok", "retired"];
const TOP_ALERTS = 100;
const DAY = 86400000;
const FEWEST_DAYS = 30,
  MOST_DAYS = 400;

function Headline({ incidents }) {
  const { summary } = useContext(Data);
  const of = groupBy(summary.datasets, (dataset) => dataset.status);
  const meanings = {
    anomalous: "with open alerts",
    no_data: "with no data",
    unchecked: "not checked since their last scan",
    learning: "still learning",
    ok: "ok",
    retired: "retired",
  };
  const parts = STATUS_ORDER.filter((status) => of.has(status)).map(
    (status) => `${of.get(status).length} ${meanings[status]}`,
  );
  const quiet = !summary.datasets.length
    ? "No dataset has been scanned yet"
    : of.has("ok") || of.has("anomalous")
      ? "No open incidents"
      : "Nothing has been judged yet";
  return html`
    <${Title} sub="${counted(summary.datasets.length, "dataset")}${parts.length ? ": " : ""}${parts.join(", ")}" actions=${html`<${Slot} name="scan" />`}>
      ${incidents.length ? counted(incidents.length, "open incident") : quiet}
    <//>`;
}

function Incidents({ incidents }) {
  const [shown, more] = useMore(incidents, 6);
  return html`
    <section aria-label="Open incidents">
      <div class="grid">${shown.map((incident) => html`<${IncidentCard} key=${incident.incident_id} incident=${incident} />`)}</div>
      ${more}
    </section>`;
}

function DatasetTable() {
  const { summary } = useContext(Data);
  const [text, setText] = useState("");
  const rank = (row) => STATUS_ORDER.indexOf(row.status);
  const rows = summary.datasets
    .filter((row) => contains(`${row.dataset} ${row.project ?? ""} ${row.status}`, text))
    .sort((a, b) => rank(a) - rank(b) || b.open_alerts - a.open_alerts);
  const columns = [
    { title: "Dataset", value: (row) => row.dataset, cell: (row) => html`<${DatasetLink} name=${row.dataset} />` },
    { title: "Status", value: rank, cell: (row) => html`<${Badge} of=${row.status} />` },
    {
      title: "Alerts",
      unit: "count",
      value: (row) => row.open_alerts,
      cell: (row) => (row.open_alerts ? html`<a href=${link("trends", [row.dataset])}>${row.open_alerts}</a>` : 0),
    },
    {
      title: "Last scan",
      value: (row) => row.scanned_at,
      cell: (row) => html`${utcTime(row.scanned_at)} <${Badge} of=${row.scan_status} />`,
    },
    { title: "Schedule", value: (row) => row.schedule },
    ...Object.entries(KPIS).map(([metric, title]) => ({
      title,
      unit: unitOf(summary, metric),
      value: (row) => row[metric],
    })),
    ...["empty", "distinct", "unique", "duplicate"].map((name) => ({
      title: `Mean ${name}`,
      unit: "count",
      value: (row) => row[`mean_${name}_count`],
    })),
    ...["learning", "no_data"].map((state) => ({
      title: `Series: ${state.replace("_", " ")}`,
      unit: "count",
      value: (row) => row[`${state}_series`],
    })),
  ];
  return html`
    <${Section} title="Datasets" aside=${html`<${TextFilter} label="Filter" value=${text} placeholder="Filter datasets" onChange=${setText} />`}>
      <${Table} label="Datasets" columns=${columns} rows=${rows} step=${25} empty=${text ? "No dataset matches." : "None yet."} />
    <//>`;
}

// Every day up to the last scan, so that quiet days show as quiet.
function daysOf(summary) {
  const days = distinct(summary.alerts.map((alert) => alert.day)).map(Date.parse);
  const scanDays = distinct(summary.datasets.map((dataset) => dataset.scanned_at?.slice(0, 10))).map(Date.parse);
  const last = Math.max(...scanDays.slice(-1), ...days.slice(-1));
  const length = Math.min(MOST_DAYS, Math.max(FEWEST_DAYS, (last - (days[0] ?? last)) / DAY + 1));
  return Array.from({ length }, (_, index) => new Date(last - (length - 1 - index) * DAY).toISOString().slice(0, 10));
}

function AlertsPerDay({ filters }) {
  const { summary } = useContext(Data);
  const passes = (names) => (alert) => names.every((name) => filters[name] == null || alert[name] === filters[name]);
  const charted = useMemo(
    () => summary.alerts.filter(passes(["dataset", "policy"])),
    [summary, filters.dataset, filters.policy],
  );
  const listed = charted.filter(passes(["day", "priority"]));
  const options = (name) => distinct(summary.alerts.map((alert) => alert[name]));
  const pick = (day, priority) =>
    setFilters(
      day === filters.day && priority === filters.priority ? { day: null, priority: null } : { day, priority },
    );
  if (!summary.alerts.length)
    return html`<${Section} title="Alerts per day"><${Empty}>No alert has been raised.<//><//>`;
  return html`
    <${Section} title="Alerts per day">
      <div class="filters">
        <${Filter} name="dataset" label="Dataset" all="All" options=${options("dataset")} filters=${filters} />
        <${Filter} name="policy" label="Policy" all="All" options=${options("policy")} filters=${filters} />
        <${Filter} name="priority" label="Priority" all="All" options=${PRIORITIES} filters=${filters} />
        <${Filter} name="day" label="Day" all="All" options=${options("day").reverse()} filters=${filters} />
        ${Object.keys(filters).length > 0 && html`<button onClick=${() => location.replace(link("health"))}>Clear</button>`}
      </div>
      <div class="card">
        <${AlertBars} label="Alerts per day" labels=${daysOf(summary)} alerts=${charted} labelOf=${(alert) => alert.day} picked=${filters.day} onPick=${pick} size="short" />
      </div>
      <${AlertTable} alerts=${listed.slice(0, TOP_ALERTS)} step=${TOP_ALERTS} empty="No alert matches." />
      ${listed.length > TOP_ALERTS && html`<${Note}>The ${TOP_ALERTS} most urgent of ${WHOLE.format(listed.length)}. Filter to see others.<//>`}
      ${summary.alerts_left_out > 0 && html`<${Note}>The ${counted(summary.alerts_left_out, "least urgent alert")} are left out of these pages.<//>`}
    <//>`;
}

function Monitored() {
  const { summary } = useContext(Data);
  const current = summary.datasets.filter((dataset) => dataset.status !== "retired");
  const columnsOf = (datasets) => datasets.reduce((sum, dataset) => sum + dataset.columns.length, 0);
  const by = (title, keyOf, cell) => html`
    <${Table}
      label="By ${title.toLowerCase()}"
      rows=${[...groupBy(current, keyOf)]}
      step=${10}
      empty="No dataset is monitored."
      columns=${[
        { title, wraps: true, value: ([key]) => key, cell },
        { title: "Datasets", unit: "count", value: ([, own]) => own.length },
        { title: "Columns", unit: "count", value: ([, own]) => columnsOf(own) },
      ]}
    />`;
  const project = ([name]) =>
    html`${name ?? "No project"} <span class="aside">${Object.hasOwn(summary.projects, name) && summary.projects[name]}</span>`;
  return html`
    <${Section} title="Monitored" aside="${counted(current.length, "dataset")}, ${counted(columnsOf(current), "column")}">
      <div class="grid">
        <div>${by("Project", (dataset) => dataset.project, project)}</div>
        <div>${by("Kind", (dataset) => words(dataset.kind))}</div>
      </div>
    <//>`;
}

function HealthPage({ filters }) {
  const { summary, alertsOfIncident } = useContext(Data);
  const urgency = (incident) =>
    PRIORITIES.indexOf(incident.priority) + (incident.status === "open" ? 0 : PRIORITIES.length);
  const size = (incident) => alertsOfIncident.get(incident.incident_id).length;
  const incidents = summary.incidents.filter(isOpen).sort((a, b) => urgency(a) - urgency(b) || size(b) - size(a));
  return html`
    <${Headline} incidents=${incidents} />
    ${incidents.length > 0 && html`<${Incidents} incidents=${incidents} />`}
    <${DatasetTable} />
    <${Monitored} />
    <${AlertsPerDay} filters=${filters} />`;
}
