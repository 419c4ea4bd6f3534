// The Investigator page: a column's patterns and top values, as far as history may hold them.

const SCORES = {
  frequency: "Frequency",
  expanded_pattern: "Expanded pattern",
  compressed_pattern: "Compressed pattern",
  length: "Length",
  special_characters: "Special characters",
  spaces: "Spaces",
};

const Score = ({ value }) =>
  value == null
    ? NOTHING
    : html`<span class="score ${value < 0.02 ? "bad" : value < 0.1 ? "warn" : ""}">${value.toFixed(2)}</span>`;

function whyNoValues(column) {
  if (column.is_sensitive) return "This column is sensitive: none of its values is stored or shown.";
  if (column.cardinality === "high")
    return "This column has more than 200 distinct values, so history holds none of them.";
  return "History holds no value of this column: it keeps only those that 5 rows share and that contain no PII.";
}

function Values({ column, values }) {
  const [text, setText] = useState("");
  const columns = [
    { title: "Value", wraps: true, value: (row) => row.value, cell: (row) => html`<code>${row.value}</code>` },
    { title: "Rows", unit: "count", value: (row) => row.row_count },
    { title: "Share", unit: "percent", cell: (row) => html`<${Meter} percent=${row.share} />` },
    {
      title: "Breaks",
      value: (row) => -row.broken_rules.length,
      cell: (row) =>
        row.broken_rules.length
          ? row.broken_rules.map((name) => html`<span class="badge bad">${name}</span> `)
          : NOTHING,
    },
    { title: "Is", cell: (row) => row.flags.map((flag) => flag.replace("_", " ")).join(", ") || NOTHING },
    ...Object.entries(SCORES).map(([name, title]) => ({
      title,
      unit: "number",
      value: (row) => row.scores[name],
      cell: (row) => html`<${Score} value=${row.scores[name]} />`,
    })),
  ];
  return html`
    <${Section} title="Top values" aside=${values.length > 0 && html`<${TextFilter} label="Filter" value=${text} placeholder="Filter values" onChange=${setText} />`}>
      <${Table} label="Top values" columns=${columns} rows=${values.filter((row) => contains(row.value, text))} empty=${values.length ? "No value matches." : whyNoValues(column)} />
      ${values.length > 0 && html`<${Note}>Scores run from 1 (usual in this column) to 0 (odd).<//>`}
    <//>`;
}

const shellWord = (text) => (/^[\w.]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function InvestigatorBody({ dataset, page, args: [, name] }) {
  const found = new Map(page.investigations.map((each) => [each.column_name, each]));
  const telling = page.columns.filter((each) => found.get(each.column_name)?.values.length);
  const column =
    page.columns.find((each) => each.column_name === name) ??
    telling.find((each) => found.get(each.column_name).values.some((value) => value.broken_rules.length)) ??
    telling.find((each) => each.type_class === "text") ??
    page.columns[0];
  const { values = [], patterns = [] } = found.get(column?.column_name) ?? {};
  const ofKind = (kind) => html`
    <div>
      <${Shares}
        label=${words(kind)}
        rows=${patterns.filter((each) => each.kind === kind).map((each) => ({ text: each.pattern, count: each.row_count, share: each.share, isEstimate: each.is_estimate }))}
      />
    </div>`;
  return html`
    <div class="filters">
      <${DatasetSelect} page="investigator" dataset=${dataset} />
      ${column && html`<${Select} label="Column" value=${column.column_name} options=${dataset.columns} onChange=${(chosen) => (location.hash = link("investigator", [dataset.dataset, chosen]))} />`}
    </div>
    ${name && name !== column?.column_name && html`<${Note}>The last scan profiled no column ${name}.<//>`}
    ${
      column
        ? html`
          <${Values} key=${column.column_name} column=${column} values=${values} />
          <${Section} title="Patterns" aside="L is a letter, D a digit, S a space">
            ${patterns.length ? html`<div class="grid">${["compressed", "expanded"].map(ofKind)}</div>` : html`<${Empty}>History holds no pattern of this column. Only text has them.<//>`}
          <//>
          ${!column.is_sensitive && html`<${Note}>For rare values, and the rows that break a rule, ask the warehouse: <code>assay investigate ${shellWord(dataset.dataset)} ${shellWord(column.column_name)}</code><//>`}`
        : html`<${Empty}>The last scan profiled no columns.<//>`
    }`;
}
