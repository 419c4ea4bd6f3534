// The Trends page: one dataset over time.

function Exclusions({ dataset, page }) {
  const scanTime = (id) => utcTime(page.scans.find((scan) => scan.scan_id === id)?.scanned_at);
  const columns = [
    {
      title: "Excluded",
      cell: (each) =>
        each.scan_id
          ? `The scan of ${scanTime(each.scan_id)}`
          : `${utcTime(each.starts_at)} to ${utcTime(each.ends_at)}`,
    },
    { title: "Reason", wraps: true, value: (each) => each.reason },
    { title: "", cell: (each) => html`<${Slot} name="include" dataset=${dataset} exclusion=${each} />` },
  ];
  return html`
    <${Section} title="Excluded scans" aside=${html`<${Slot} name="exclude" dataset=${dataset} page=${page} />`}>
      <${Table} label="Excluded scans" columns=${columns} rows=${page.exclusions} rowKey=${(each) => each.decision_id} empty="None: every scan is judged and learned from." />
    <//>`;
}

function Tickets({ dataset, alerts }) {
  const own = new Set(alerts.map((alert) => alert.incident_id));
  const rows = useContext(Data).summary.incidents.filter(
    (incident) => incident.ticket && own.has(incident.incident_id),
  );
  const columns = [
    { title: "Ticket", cell: (incident) => html`<${Ticket} ticket=${incident.ticket} />` },
    {
      title: "Incident",
      wraps: true,
      cell: (incident) => html`<a href=${link("incidents", [incident.incident_id])}>${incidentName(incident)}</a>`,
    },
    { title: "Status of the incident", cell: (incident) => html`<${Badge} of=${incident.status} />` },
  ];
  return html`<${Section} title="Tickets"><${Table} label="Tickets" columns=${columns} rows=${rows} empty="No incident of ${dataset.dataset} has a ticket." /><//>`;
}

function Policies({ dataset, page }) {
  const columns = [
    { title: "Policy", value: (each) => each.policy },
    { title: "State", value: (each) => each.is_on, cell: (each) => html`<${Badge} of=${each.is_on ? "on" : "off"} />` },
    { title: "Set by", value: (each) => (each.is_switched ? "a switch" : "assay.yml, or default") },
    { title: "", cell: (each) => html`<${Slot} name="switch" dataset=${dataset} state=${each} />` },
  ];
  const switched = page.policies
    .filter((each) => each.is_switched)
    .map((each) => `${each.policy} ${each.is_on ? "on" : "off"}`);
  return html`
    <${Section} title="Policies">
      <details>
        <summary>${page.policies.filter((each) => each.is_on).length} of ${page.policies.length} are on${switched.length > 0 && `. Switched: ${switched.join(", ")}`}</summary>
        <${Table} label="Policies" columns=${columns} rows=${page.policies} empty="No policy covers this dataset." />
      </details>
    <//>`;
}

function TrendsBody({ dataset, page, filters }) {
  const { summary } = useContext(Data);
  const series = useMemo(() => unpacked(page.series), [page]);
  const own = useMemo(() => summary.alerts.filter((alert) => alert.dataset === dataset.dataset), [summary, dataset]);
  const alerts = useMemo(
    () =>
      own.filter(
        (alert) =>
          [undefined, alert.policy].includes(filters.policy) &&
          [undefined, alert.segment ?? WHOLE_DATASET].includes(filters.segment),
      ),
    [own, filters.policy, filters.segment],
  );
  const segment = filters.segment === WHOLE_DATASET ? null : (filters.segment ?? null);
  const points = useMemo(() => {
    const counts = ["record_count", "total_record_count"].map((metric) =>
      series.find((each) => each.metric === metric && each.column == null && each.segment === segment),
    );
    return choicesOf(page, dataset).map((each) => ({
      label: each.label,
      time: Date.parse(each.observed_at),
      value: counts[0]?.at(each.position) ?? counts[1]?.at(each.position) ?? null,
      complete: each.is_complete,
      excluded: each.is_excluded,
    }));
  }, [series, segment]);
  const labelOf = (alert) =>
    (points.findLast((point) => point.time <= Date.parse(alert.observed_at)) ?? points[0]).label;
  const each = dataset.period ?? "scan";
  const segments = segmentsOf(series);
  return html`
    <div class="filters">
      <${DatasetSelect} page="trends" dataset=${dataset} />
      <${Filter} name="policy" label="Policy" all="All" options=${distinct(own.map((alert) => alert.policy))} filters=${filters} />
      ${segments.length > 0 && html`<${Filter} name="segment" label="Segment" all="All" options=${[[WHOLE_DATASET, "Whole dataset only"], ...segments]} filters=${filters} />`}
    </div>
    <${Section} title="Records and alerts per ${each}" aside=${dataset.learning_series > 0 && `${WHOLE.format(dataset.learning_series)} series still learning`}>
      ${
        points.length
          ? html`<div class="card">
            <${RecordBars} points=${points} />
            ${alerts.length > 0 && html`<${AlertBars} label="Alerts per ${each}" labels=${points.map((point) => point.label)} alerts=${alerts} labelOf=${labelOf} size="short" />`}
          </div>`
          : html`<${Empty}>No scan has measured this dataset.<//>`
      }
    <//>
    <${Section} title="Alerts" aside=${alerts.length > 0 && `${WHOLE.format(alerts.filter(isOpen).length)} open of ${WHOLE.format(alerts.length)}`}>
      <${AlertCards} alerts=${alerts} empty=${own.length ? "No alert matches." : ["learning", "unchecked"].includes(dataset.status) ? "None, but drift has not been judged yet." : "No alert has been raised."} />
    <//>
    <${Exclusions} dataset=${dataset} page=${page} />
    <${Tickets} dataset=${dataset} alerts=${own} />
    <${Policies} dataset=${dataset} page=${page} />`;
}
