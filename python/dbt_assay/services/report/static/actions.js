// The server's buttons. Each shows only to a role that may use it; the server checks again.

const ROLES = ["viewer", "operator", "editor"];

// The signed-in `user`, the newest `jobs`, and `act(method, path, body)`, which calls the API and then reloads.
const Session = preact.createContext();

function useRole(least, dataset) {
  const { user } = useContext(Session);
  const holds = ([project, role]) =>
    ROLES.indexOf(role) >= ROLES.indexOf(least) && (!dataset || ["*", dataset.project ?? "(none)"].includes(project));
  return user.is_admin || Object.entries(user.roles).some(holds);
}

// By the second click of a double click, another button may lie under the pointer. Only the first counts.
const onSingleClick = (handle) => (event) => event.detail <= 1 && handle();

// Asks `question` in a modal dialog, where Cancel has the focus. `onAnswer` is told whether the user agreed.
function Confirmation({ question, children, onAnswer }) {
  const dialog = useRef();
  useEffect(() => dialog.current.showModal(), []);
  const closeWith = (answer) => onSingleClick(() => dialog.current.close(answer));
  return html`
    <dialog ref=${dialog} aria-label=${question} onClose=${(event) => onAnswer(event.target.returnValue === "yes")}>
      <p>${question}</p>
      <div class="actions">
        <button autofocus onClick=${closeWith("no")}>Cancel</button>
        <button class="primary" onClick=${closeWith("yes")}>${children}</button>
      </div>
    </dialog>`;
}

// `request` gives the method, path and body. With `confirm`, a question, it is sent only once the user has agreed.
function Action({ children, request, then, kind, label, confirm }) {
  const { act } = useContext(Session);
  const [isWorking, setWorking] = useState(false);
  const [asked, setAsked] = useState(null);
  // The button is disabled only when it is next drawn, and a second press can come before that.
  const isSending = useRef(false);
  const send = async (chosen) => {
    if (isSending.current) return;
    isSending.current = true;
    setWorking(true);
    const result = await act(...chosen);
    isSending.current = false;
    setWorking(false);
    if (result) then?.(result);
  };
  const press = () => (confirm ? setAsked({ question: confirm, request }) : send(request));
  const answer = (hasAgreed) => {
    setAsked(null);
    if (hasAgreed) send(asked.request);
  };
  return html`
    <button class=${kind} aria-label=${label} disabled=${isWorking} onClick=${onSingleClick(press)}>${children}</button>
    ${asked && html`<${Confirmation} question=${asked.question} onAnswer=${answer}>${children}<//>`}`;
}

const ScanButton = ({ dataset }) =>
  useRole("operator", dataset) &&
  html`<${Action} kind="primary" request=${["POST", "jobs", { datasets: dataset && [dataset.dataset] }]}>${dataset ? "Scan now" : "Scan all"}<//>`;

function Decide({ id, of, incident }) {
  const { datasets, alertsOfIncident } = useContext(Data);
  const alerts = of.alert_id ? [of] : alertsOfIncident.get(id);
  if (!alerts.some((alert) => useRole("editor", datasets.get(alert.dataset)))) return null;
  const path = `${of.alert_id ? "alerts" : "incidents"}/${id}`;
  const { ticket, incident_id } = incident;
  return html`
    ${of.status === "open" && html`<${Action} kind="primary" request=${["POST", `${path}/acknowledge`]}>Acknowledge<//>`}
    ${isOpen(of) && html`<${Action} request=${["POST", `${path}/accept`]}>Accept as the new normal<//>`}
    ${
      ticket
        ? html`<${Action} request=${["DELETE", `tickets/${encodeURIComponent(ticket.key)}`]}>Unlink ${ticket.key}<//>`
        : useContext(Session).has_jira &&
          html`<${Action} request=${["POST", "tickets", { incident_id }]}>Create a ticket<//>`
    }`;
}

function Exclude({ dataset, page }) {
  const [position, setPosition] = useState(0);
  const [reason, setReason] = useState("");
  const why = { reason: reason || null };
  const excluded = new Set(page.exclusions.map((each) => each.scan_id));
  const scans = page.scans.filter((scan) => !excluded.has(scan.scan_id));
  const periods = choicesOf(page, dataset).filter((each) => each.period && !each.is_excluded);
  const choices = [
    ...periods
      .toReversed()
      .map((each) => [
        `${words(each.period)} ${each.label}`,
        "exclusions",
        { ...why, dataset: dataset.dataset, start: each.observed_at },
      ]),
    ...scans
      .toReversed()
      .map((scan) => [`The scan of ${utcTime(scan.scanned_at)}`, `scans/${scan.scan_id}/exclude`, why]),
  ];
  if (!useRole("editor", dataset) || !choices.length) return null;
  const [, path, body] = choices[position] ?? choices[0];
  return html`
    <div class="actions">
      <${Select} label="What to exclude" value=${position} options=${choices.map(([text], index) => [index, text])} onChange=${setPosition} />
      <${TextFilter} label="Reason" value=${reason} placeholder="Reason" onChange=${setReason} />
      <${Action} request=${["POST", path, body]} then=${() => (setPosition(0), setReason(""))}>Exclude<//>
    </div>`;
}

const Include = ({ dataset, exclusion }) =>
  useRole("editor", dataset) &&
  html`<${Action} kind="small" request=${["DELETE", `exclusions/${exclusion.decision_id}`]}>Include again<//>`;

function SwitchButton({ dataset, state: { policy, is_on, is_switched } }) {
  const request = ["PUT", "policies", { dataset: dataset.dataset, policy, is_on: is_switched ? null : !is_on }];
  const text = is_switched ? "Undo the switch" : is_on ? "Switch off" : "Switch on";
  return (
    useRole("editor", dataset) &&
    html`<${Action} kind="small" label="${text}: ${policy}" request=${request}>${text}<//>`
  );
}

const hasEnded = (job) => ["FINISHED", "FAILED", "CANCELLED"].includes(job.status);
const jobScope = (job) =>
  (job.selection.length ? job.selection : job.datasets).slice(0, 5).join(", ") || "all datasets";
const Cancel = ({ job }) =>
  job.may_cancel &&
  !hasEnded(job) &&
  html`<${Action} kind="small" request=${["POST", `jobs/${job.job_id}/cancel`]}>Cancel<//>`;

function Notices() {
  const { jobs, problem, is_behind } = useContext(Session);
  const shown = jobs.filter((job, index) => !hasEnded(job) || (index === 0 && job.status === "FAILED"));
  const line = (job) => html`
    <p class="notice" role="status" key=${job.job_id}>
      <${Badge} of=${job.status.toLowerCase()} /> <span>Scan of ${jobScope(job)}. ${job.details}</span> <${Cancel} job=${job} />
    </p>`;
  return html`
    ${problem && html`<p class="notice bad" role="alert">${problem}</p>`}
    ${is_behind && html`<p class="notice warn" role="alert">The server cannot read the warehouse or assay.yml, so these pages may be out of date.</p>`}
    ${shown.slice(0, 3).map(line)}`;
}

function JobsPage() {
  const columns = [
    { title: "Started", value: (job) => job.started_at, cell: (job) => utcTime(job.started_at) },
    { title: "Status", value: (job) => job.status, cell: (job) => html`<${Badge} of=${job.status.toLowerCase()} />` },
    { title: "Datasets", wraps: true, value: jobScope },
    { title: "Schedules", value: (job) => job.schedules.join(", ") || null },
    { title: "Details", wraps: true, value: (job) => job.details },
    { title: "", cell: (job) => html`<${Cancel} job=${job} />` },
  ];
  return html`
    <${Title} sub="The newest scans and checks" actions=${html`<${ScanButton} />`}>Jobs<//>
    <${Table} label="Jobs" columns=${columns} rows=${useContext(Session).jobs} rowKey=${(job) => job.job_id} empty="No job has run." />`;
}
