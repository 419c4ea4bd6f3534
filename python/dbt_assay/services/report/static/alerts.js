// Alerts and incidents: as lines, as cards, and as pages of their own.

const WHOLE_DATASET = "(all)";
const isOpen = (alert) => alert.status !== "resolved";
const AlertLink = ({ alert }) => html`<a class="quiet" href=${link("alerts", [alert.alert_id])}>${alert.message}</a>`;

const Status = ({ of }) => html`
  ${of.status !== "open" && html`<${Badge} of=${of.status} />`} ${of.muted_until && html`<${Badge} of="muted" />`}`;

function useAlertTime() {
  const { datasets } = useContext(Data);
  return (alert, time = alert.observed_at) =>
    observationTime(time, alert.period, datasets.get(alert.dataset)?.timezone);
}

function AlertTable({ alerts, empty, step }) {
  const timeOf = useAlertTime();
  const columns = [
    { title: "Alert", wraps: true, cell: (alert) => html`<${AlertLink} alert=${alert} />` },
    {
      title: "Priority",
      value: (alert) => PRIORITIES.indexOf(alert.priority),
      cell: (alert) => html`<${Badge} of=${alert.priority} />`,
    },
    {
      title: "Dataset",
      value: (alert) => alert.dataset,
      cell: (alert) => html`<${DatasetLink} name=${alert.dataset} />`,
    },
    { title: "Policy", value: (alert) => alert.policy },
    { title: "Observed", value: (alert) => alert.observed_at, cell: (alert) => timeOf(alert) },
    {
      title: "Status",
      value: (alert) => alert.status,
      cell: (alert) => (alert.status === "open" && !alert.muted_until ? "open" : html`<${Status} of=${alert} />`),
    },
  ];
  return html`<${Table} label="Alerts" columns=${columns} rows=${alerts} empty=${empty} step=${step} />`;
}

const Ticket = ({ ticket }) =>
  /^https?:\/\//.test(ticket.url) ? html`<a href=${ticket.url} rel="noreferrer">${ticket.key}</a>` : ticket.key;

function Affected({ incident }) {
  const listed = (label, ids) =>
    ids.length > 0 &&
    html`<span>${label}: ${ids.slice(0, 8).map(nodeName).join(", ")}${ids.length > 8 && ` and ${ids.length - 8} more`}</span>`;
  return html`
    <p class="facts">
      ${listed("Models affected", incident.models)} ${listed("Exposures affected", incident.exposures)}
      ${incident.ticket && html`<span>Ticket: <${Ticket} ticket=${incident.ticket} /></span>`}
    </p>`;
}

const incidentName = (incident) => incident.dataset + (incident.segment == null ? "" : `, segment ${incident.segment}`);
const earliest = (alerts) => alerts.reduce((a, b) => (Date.parse(b.observed_at) < Date.parse(a.observed_at) ? b : a));

function IncidentCard({ incident }) {
  const alerts = useContext(Data).alertsOfIncident.get(incident.incident_id).filter(isOpen);
  const address = link("incidents", [incident.incident_id]);
  // What tells most about the cause: the segment that explains it, then one alert of each policy.
  const ofSegment = alerts
    .filter((alert) => incident.segment != null && alert.segment === incident.segment)
    .slice(0, 1);
  const firsts = [...groupBy([...ofSegment, ...alerts], (alert) => alert.policy).values()].map(([first]) => first);
  const shown = [...new Set([...firsts, ...alerts])].slice(0, 4);
  return html`
    <article class="card incident ${incident.status === "open" ? incident.priority : ""}">
      <header>
        <h3><a class="quiet" href=${address}>${incidentName(incident)}</a></h3>
        <${Badge} of=${incident.priority} /> <${Status} of=${{ ...incident, muted_until: alerts.every((alert) => alert.muted_until) }} />
        <span class="aside">since ${useAlertTime()(earliest(alerts))}</span>
      </header>
      <ul>
        ${shown.map((alert) => html`<li><${AlertLink} alert=${alert} /></li>`)}
      </ul>
      ${alerts.length > shown.length && html`<a href=${address}>All ${counted(alerts.length, "alert")}</a>`}
      <${Affected} incident=${incident} />
    </article>`;
}

function AlertChart({ alert, page, size }) {
  const { source, summary } = useContext(Data);
  const timeOf = useAlertTime();
  const load = () => (alert.alert_id in page.charts ? page.charts[alert.alert_id] : source.chart?.(alert));
  const { value: series, error, isLoading } = useLoaded(load, alert.alert_id, summary);
  if (isLoading) return html`<div class="chart ${size}" />`;
  if (error) return html`<${Note}>${error.message}<//>`;
  if (!series) {
    return series === null
      ? html`<${Note}>This alert has no series to show.<//>`
      : html`<${Note}>Only the most urgent alerts have a chart in this file. Make a report with --select ${alert.dataset}.<//>`;
  }
  const labels = series.times.map((time) => timeOf(alert, time));
  const [first, last] = [alert.observed_at, alert.last_observed_at].map(Date.parse);
  const isAlerted = (index) => first <= Date.parse(series.times[index]) && Date.parse(series.times[index]) <= last;
  const figure = (title, name) => ({ title, unit: series.unit, value: (index) => series[name][index] });
  const columns = [
    { title: "Observed", value: (index) => labels[index] },
    ...[
      figure(series.label, "values"),
      figure("Expected", "expected"),
      figure("At least", "lower"),
      figure("At most", "upper"),
    ],
  ];
  return html`
    <${BandChart} series=${series} labels=${labels} isAlerted=${isAlerted} size=${size} />
    ${series.lower[0] == null && series.upper[0] == null && html`<${Note}>Where no range is drawn, the series was still learning, or no policy judged it.<//>`}
    ${
      size === "tall" &&
      html`<details>
      <summary>Show as a table</summary>
      <${Table} label="Series" columns=${columns} rows=${[...labels.keys()].reverse()} />
    </details>`
    }`;
}

function AlertFacts({ alert }) {
  const timeOf = useAlertTime();
  const [first, last] = [timeOf(alert), timeOf(alert, alert.last_observed_at)];
  return html`
    <span class="facts">
      <span><${Badge} of=${alert.priority} /> <${Status} of=${alert} /></span>
      <span><${DatasetLink} name=${alert.dataset} /></span><span>${alert.policy}</span>
      <span>${first === last ? first : `${first} to ${last}`}</span>
      ${alert.resolution && html`<span>${words(alert.resolution)}</span>`}
    </span>`;
}

function AlertCards({ alerts, empty }) {
  const [shown, more] = useMore(alerts, 6);
  if (!alerts.length) return html`<${Empty}>${empty}<//>`;
  const card = (alert) => html`
    <article class="card" key=${alert.alert_id}>
      <h3><${AlertLink} alert=${alert} /></h3>
      <${AlertFacts} alert=${alert} />
      <${WithDataset} name=${alert.dataset}>${(page) => html`<${AlertChart} alert=${alert} page=${page} />`}<//>
    </article>`;
  return html`<div class="grid">${shown.map(card)}</div>${more}`;
}

const NotFound = ({ what }) => html`
  <${Title}>No such ${what}<//>
  <${Empty}>
    These pages, as of ${utcTime(useContext(Data).summary.as_of)}, do not have it. It may be newer, or belong to other
    datasets. <a href=${link("health")}>Go to Health</a>
  <//>`;

function AlertPage({ args: [id] }) {
  const { summary, alertsOfIncident } = useContext(Data);
  const alert = summary.alerts.find((each) => each.alert_id === id);
  if (!alert) return html`<${NotFound} what="alert" />`;
  const incident = summary.incidents.find((each) => each.incident_id === alert.incident_id);
  const others = alertsOfIncident.get(alert.incident_id).filter((each) => each !== alert);
  const at = `${alert.period ?? "scan"}@${alert.observed_at}`;
  return html`
    <${Title} sub=${html`<${AlertFacts} alert=${alert} />`} actions=${html`<${Slot} name="decide" id=${id} of=${alert} incident=${incident} />`}>
      ${alert.message}
    <//>
    <div class="card">
      <${WithDataset} name=${alert.dataset}>${(page) => html`<${AlertChart} alert=${alert} page=${page} size="tall" />`}<//>
    </div>
    <p class="facts">
      <a href=${link("datasets", [alert.dataset], { at, segment: alert.segment })}>The profile at that time</a>
      <a href=${link("trends", [alert.dataset], { segment: alert.segment })}>Trends</a>
      ${alert.column_name && html`<a href=${link("investigator", [alert.dataset, alert.column_name])}>Investigate ${alert.column_name}</a>`}
    </p>
    <${Section} title="In the same incident" aside=${html`<a href=${link("incidents", [alert.incident_id])}>${incidentName(incident)}</a>`}>
      <${AlertTable} alerts=${others} empty="No other alert." step=${20} />
      <${Affected} incident=${incident} />
    <//>`;
}

function IncidentPage({ args: [id] }) {
  const { summary, alertsOfIncident } = useContext(Data);
  const timeOf = useAlertTime();
  const incident = summary.incidents.find((each) => each.incident_id === id);
  if (!incident) return html`<${NotFound} what="incident" />`;
  const alerts = alertsOfIncident.get(id);
  return html`
    <${Title}
      sub="${counted(alerts.length, "alert")} with one cause, since ${timeOf(earliest(alerts))}"
      actions=${html`<${Slot} name="decide" id=${id} of=${incident} incident=${incident} />`}
    >${incidentName(incident)} <${Badge} of=${incident.priority} /> <${Status} of=${incident} /><//>
    <${Affected} incident=${incident} />
    <${Section} title="Alerts"><${AlertCards} alerts=${alerts} /><//>`;
}
