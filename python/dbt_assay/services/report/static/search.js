// The search box: datasets, columns and alerts. The key / leads to it from anywhere.

const MOST_MATCHES = 10;

function* matchesOf(summary, text) {
  const holds = (...names) =>
    text
      .trim()
      .split(/\s+/)
      .every((word) => contains(names.join(" "), word));
  for (const { dataset, project } of summary.datasets) {
    if (holds(dataset, project ?? "")) yield { kind: "Dataset", text: dataset, address: link("datasets", [dataset]) };
  }
  for (const { dataset, columns } of summary.datasets) {
    for (const column of columns) {
      if (holds(dataset, column) && !holds(dataset)) {
        yield { kind: "Column", text: `${dataset}.${column}`, address: link("investigator", [dataset, column]) };
      }
    }
  }
  for (const { alert_id, dataset, policy, message } of summary.alerts) {
    if (holds(dataset, policy, message, alert_id))
      yield { kind: "Alert", text: `${dataset}: ${message}`, address: link("alerts", [alert_id]) };
  }
}

function Search() {
  const { summary } = useContext(Data);
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const input = useRef();
  useEffect(() => {
    const focus = (event) => {
      if (event.key !== "/" || event.target.matches("input, select, textarea")) return;
      event.preventDefault();
      input.current.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  const isShown = text.trim() !== "";
  const matches = [];
  for (const match of isShown ? matchesOf(summary, text) : []) if (matches.push(match) === MOST_MATCHES) break;
  const go = (match) => {
    setText("");
    location.hash = match.address;
  };
  const onKeyDown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (step !== undefined && matches.length) {
      event.preventDefault();
      setActive((active + step) % matches.length);
    } else if (event.key === "Enter" && matches[active]) go(matches[active]);
    else if (event.key === "Escape") setText("");
  };
  const option = (match, index) => html`
    <li id="match-${index}" role="option" aria-selected=${index === active} onMouseDown=${() => go(match)}>
      <span>${match.text}</span><small>${match.kind}</small>
    </li>`;
  return html`
    <div class="search" role="search">
      <input
        ref=${input} type="text" role="combobox" aria-label="Search" placeholder="Search datasets, columns, alerts  ( / )"
        aria-controls="matches" aria-expanded=${isShown} aria-activedescendant=${matches.length ? `match-${active}` : null}
        value=${text} onInput=${(event) => (setText(event.target.value), setActive(0))} onKeyDown=${onKeyDown} onBlur=${() => setText("")}
      />
      <ul id="matches" role="listbox" aria-label="Matches" hidden=${!isShown}>
        ${matches.length ? matches.map(option) : html`<li role="option" aria-disabled="true">Nothing matches.</li>`}
      </ul>
    </div>`;
}
