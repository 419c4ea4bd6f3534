// The small parts of every page. Preact writes whatever is put into `html` as text, never as markup.

const html = htm.bind(preact.h);
const { useContext, useEffect, useMemo, useRef, useState } = preactHooks;

// The summary with its indexes, and `source`, which gives the rest from the file or the server.
const Data = preact.createContext();

const TONES = new Map(
  Object.entries({
    bad: ["high", "anomalous", "failed", "broken"],
    warn: ["medium", "no_data", "unchecked", "warn"],
    good: ["ok", "resolved", "passed", "finished", "on"],
    info: ["low", "learning", "acknowledged", "in_progress"],
  }).flatMap(([tone, names]) => names.map((name) => [name, tone])),
);

const Badge = ({ of }) => html`<span class="badge ${TONES.get(of) ?? ""}">${of.replaceAll("_", " ")}</span>`;
const Empty = ({ children }) => html`<p class="empty">${children}</p>`;
const Note = ({ children }) => html`<p class="note">${children}</p>`;
const DatasetLink = ({ name }) =>
  useContext(Data).datasets.has(name) ? html`<a href=${link("datasets", [name])}>${name}</a>` : name;

// The place of a part that only the server has, such as a button.
function Slot({ name, ...props }) {
  const Part = useContext(Data).source.slots?.[name];
  return Part && html`<${Part} ...${props} />`;
}

const Section = ({ title, aside, children }) => html`
  <section aria-label=${title}>
    <div class="heading"><h2>${title}</h2>${aside && html`<div class="aside">${aside}</div>`}</div>
    ${children}
  </section>`;

const Tile = ({ label, value, hint }) => html`
  <div class="tile"><dt>${label}</dt><dd>${value}</dd>${hint && html`<dd class="hint">${hint}</dd>`}</div>`;

const Meter = ({ percent }) =>
  percent == null
    ? NOTHING
    : html`<span class="meter">${inUnit("percent", percent)}<i><i style=${{ width: `${percent}%` }} /></i></span>`;

// `options` are values or [value, text]. With `all`, the first option stands for no value.
function Select({ label, value, options, all, onChange }) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (all) pairs.unshift([null, all]);
  if (value != null && !pairs.some(([each]) => each === value)) pairs.push([value, value]);
  return html`
    <label class="field">
      <span>${label}</span>
      <select aria-label=${label} onChange=${(event) => onChange(pairs[event.target.selectedIndex][0])}>
        ${pairs.map(([each, text]) => html`<option key=${each} selected=${each === (value ?? null)}>${text}</option>`)}
      </select>
    </label>`;
}

const Filter = ({ name, filters, ...props }) =>
  html`<${Select} value=${filters[name]} onChange=${(value) => setFilters({ [name]: value })} ...${props} />`;

const TextFilter = ({ label, value, placeholder, onChange }) => html`
  <label class="field">
    <span>${label}</span>
    <input type="search" value=${value} placeholder=${placeholder} onInput=${(event) => onChange(event.target.value)} />
  </label>`;

// The first `step` items, and a button for more.
function useMore(items, step) {
  const [limit, setLimit] = useState(step);
  const rest = items.length - limit;
  const more = html`<button class="more" onClick=${() => setLimit(limit + step)}>Show more (${WHOLE.format(rest)} left)</button>`;
  return [items.slice(0, limit), rest > 0 && more];
}

// A column has a `title`, and a `value` to sort by, a `cell` to show, or both. `unit` makes it a figure.
// Rows that hold buttons need a `rowKey`, so that a button and its focus never pass to the row that takes its place.
function Table({ label, columns, rows, rowKey, empty, step = 50, detail }) {
  const [[title, sign], setOrder] = useState([]);
  const by = columns.find((column) => column.title === title)?.value;
  const compare = (a, b) => (a == null) - (b == null) || sign * ((a > b) - (a < b));
  const [shown, more] = useMore(by ? rows.toSorted((a, b) => compare(by(a), by(b))) : rows, step);
  if (!rows.length) return html`<${Empty}>${empty}<//>`;
  const kind = (column) => [column.unit && "number", column.wraps && "wraps"].filter(Boolean).join(" ");
  const heading = (column) => html`
    <th scope="col" class=${kind(column)} aria-sort=${column.title === title ? (sign > 0 ? "ascending" : "descending") : null}>
      ${
        column.value
          ? html`<button onClick=${() => setOrder([column.title, column.title === title ? -sign : 1])}>${column.title}</button>`
          : column.title
      }
    </th>`;
  const cell = (column, row) =>
    column.cell
      ? column.cell(row)
      : column.unit
        ? inUnit(column.unit, column.value(row))
        : (column.value(row) ?? NOTHING);
  const line = (row) => {
    const opened = detail?.(row);
    return html`
      <${preact.Fragment} key=${rowKey?.(row)}>
        <tr>${columns.map((column) => html`<td class=${kind(column)}>${cell(column, row)}</td>`)}</tr>
        ${opened && html`<tr class="detail"><td colspan=${columns.length}>${opened}</td></tr>`}
      <//>`;
  };
  return html`
    <div class="scroll" tabindex="0" role="group" aria-label=${label}>
      <table><thead><tr>${columns.map(heading)}</tr></thead><tbody>${shown.map(line)}</tbody></table>
    </div>
    ${more}`;
}

// What a promise gives. Until it does, what it last gave for the same `key`.
function useLoaded(load, key, version) {
  const [state, setState] = useState({});
  useEffect(() => {
    let isWanted = true;
    Promise.resolve(load()).then(
      (value) => isWanted && setState({ key, value }),
      (error) => isWanted && setState({ key, error }),
    );
    return () => (isWanted = false);
  }, [key, version]);
  return state.key === key ? state : { isLoading: true };
}

function WithDataset({ name, children }) {
  const { source, summary } = useContext(Data);
  const { value, error } = useLoaded(() => source.dataset(name), name, summary);
  if (error) return html`<p class="empty" role="alert">${error.message}</p>`;
  return value ? children(value) : html`<p class="empty" role="status">Loading…</p>`;
}

const Title = ({ children, sub, actions }) => html`
  <div class="title">
    <div><h1 tabindex="-1">${children}</h1>${sub && html`<p>${sub}</p>`}</div>
    ${actions && html`<div class="actions">${actions}</div>`}
  </div>`;

const DatasetTitle = ({ dataset }) => html`
  <${Title}
    sub=${[dataset.project, dataset.kind, `${dataset.scan_kind} scan of ${utcTime(dataset.scanned_at)}`].filter(Boolean).join(" · ")}
    actions=${html`<${Slot} name="scan" dataset=${dataset} />`}
  >${dataset.dataset} <${Badge} of=${dataset.status} /><//>`;

const DatasetSelect = ({ page, dataset }) => html`
  <${Select}
    label="Dataset"
    value=${dataset.dataset}
    options=${[...useContext(Data).datasets.keys()].sort()}
    onChange=${(name) => (location.hash = link(page, [name]))}
  />`;
