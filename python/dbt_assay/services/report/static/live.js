// Starts the pages on the server's data. The token travels in a header and never a cookie, so no other site can use it.

const TOKEN_KEY = "assay-token";
const BUSY_POLL = 1000,
  IDLE_POLL = 10000;

async function callApi(token, method, path, body) {
  const headers = { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer.");
  });
  const answer = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

function SignIn({ problem, onToken }) {
  const submit = (event) => {
    event.preventDefault();
    onToken(event.target.elements.token.value.trim());
  };
  return html`
    <main class="narrow">
      <form class="card" onSubmit=${submit}>
        <h1>Sign in to Assay</h1>
        <label class="field"><span>Token</span><input name="token" type="password" autocomplete="current-password" pattern="\\s*[!-~]+\\s*" required autofocus /></label>
        ${problem && html`<p class="notice bad" role="alert">${problem}</p>`}
        <button class="primary">Sign in</button>
        <${Note}>Ask an admin for a token.<//>
      </form>
    </main>`;
}

function Account() {
  const { user, signOut } = useContext(Session);
  return html`<button class="account" title="Signed in as ${user.name}" onClick=${() => signOut()}>Sign out</button>`;
}

const SLOTS = {
  scan: ScanButton,
  decide: Decide,
  exclude: Exclude,
  include: Include,
  switch: SwitchButton,
  notices: Notices,
  account: Account,
};

// Where the pages get what the summary lacks. A new summary has a new source, so nothing stale is kept.
function sourceOf(call, user) {
  const pages = new Map();
  const query = (parts) => new URLSearchParams(parts);
  const fetchPage = (dataset) =>
    call("GET", `pages/dataset?${query({ dataset })}`).catch((error) => (pages.delete(dataset), Promise.reject(error)));
  return {
    slots: SLOTS,
    pages: [
      ["jobs", { title: "Jobs", Page: JobsPage }],
      ...(user.is_admin ? [["admin", { title: "Admin", Page: AdminPage }]] : []),
    ],
    dataset: (name) => pages.get(name) ?? pages.set(name, fetchPage(name)).get(name),
    observation: (dataset, { period, observed_at }) =>
      call("GET", `pages/observation?${query({ dataset, at: observed_at, period: period ?? "" })}`),
    chart: (alert) => call("GET", `alerts/${alert.alert_id}/series`),
  };
}

function SignedIn({ token, signOut }) {
  const [state, setState] = useState(null);
  const [[loadProblem, actionProblem], setProblems] = useState([]);
  const [actions, setActions] = useState(0);
  const call = (...request) => callApi(token, ...request);
  const latest = useRef();
  const load = async () => {
    const pulse = await call("GET", "pages/pulse");
    const version = JSON.stringify([pulse.version, pulse.user.roles, pulse.user.is_admin]);
    if (version !== latest.current?.version) {
      latest.current = { version, summary: await call("GET", "pages/summary"), source: sourceOf(call, pulse.user) };
    }
    setState({ ...latest.current, pulse });
    return pulse;
  };
  useEffect(() => {
    let timer,
      isWanted = true;
    const poll = async () => {
      let wait = IDLE_POLL;
      try {
        // A page that nobody looks at asks for nothing, so that the warehouse may rest.
        if (document.hidden && latest.current) wait = BUSY_POLL;
        else if (!(await load()).jobs.every(hasEnded)) wait = BUSY_POLL;
        setProblems(([, other]) => [null, other]);
      } catch (error) {
        if (error.status === 401) return signOut("That token is not valid, or has been revoked.");
        setProblems(([, other]) => [error.message, other]);
      }
      if (isWanted) timer = setTimeout(poll, wait);
    };
    poll();
    return () => ((isWanted = false), clearTimeout(timer));
  }, [token, actions]);
  const act = async (...request) => {
    try {
      const result = await call(...request);
      setProblems([]);
      await load().catch(() => {}); // The poll that follows reports it.
      return result;
    } catch (error) {
      setProblems([null, error.message]);
      scrollTo(0, 0);
    } finally {
      setActions((count) => count + 1);
    }
  };
  if (!state) return html`<main><p class="empty" role="status">${loadProblem ?? "Loading…"}</p></main>`;
  const session = { ...state.pulse, problem: actionProblem ?? loadProblem, actions, call, act, signOut };
  return html`<${Session.Provider} value=${session}><${App} source=${state.source} summary=${state.summary} /><//>`;
}

function Live() {
  const [[token, problem], setState] = useState([localStorage.getItem(TOKEN_KEY)]);
  const signIn = (given) => (localStorage.setItem(TOKEN_KEY, given), setState([given]));
  const signOut = (why) => (localStorage.removeItem(TOKEN_KEY), setState([null, why]));
  return token
    ? html`<${SignedIn} token=${token} signOut=${signOut} />`
    : html`<${SignIn} problem=${problem} onToken=${signIn} />`;
}

preact.render(html`<${Live} />`, document.getElementById("app"));
