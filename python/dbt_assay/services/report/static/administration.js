// The admin's page: users, their tokens, and the channels.

const rightsText = (user) =>
  user.is_admin
    ? "admin"
    : Object.entries(user.roles)
        .map((pair) => pair.join("="))
        .join(", ");

function rightsOf(text) {
  const parts = text
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean);
  const pairs = parts.filter((part) => part !== "admin").map((part) => /^(.*?)\s*=?\s*([^=\s]*)$/.exec(part).slice(1));
  return { is_admin: parts.includes("admin"), roles: Object.fromEntries(pairs) };
}

function useList(path) {
  const { call, actions } = useContext(Session);
  return useLoaded(() => call("GET", `${path}?limit=1000`), path, actions).value?.items ?? [];
}

function UserList() {
  const users = useList("users");
  const [[name, rights], setForm] = useState(["", ""]);
  const [made, setMade] = useState(null);
  const path = (each) => `users/${encodeURIComponent(each)}`;
  const exists = users.some((user) => user.name.toLowerCase() === name.toLowerCase());
  const token = (user, { token_id, created_at }) => html`
    <div key=${token_id}>
      <code>${token_id}</code> ${utcDate(created_at)}${" "}
      <${Action}
        kind="small"
        label="Revoke ${token_id}"
        confirm="Revoke the token ${token_id} of ${user.name}? It stops working at once, and cannot be restored."
        request=${["DELETE", `tokens/${token_id}`]}
      >Revoke<//>
    </div>`;
  const buttons = (user) => html`
    <button class="small" onClick=${() => setForm([user.name, rightsText(user)])}>Change</button>
    <${Action} kind="small" request=${["POST", `${path(user.name)}/tokens`]} then=${setMade}>New token<//>
    <${Action}
      kind="small"
      label="Remove ${user.name}"
      confirm="Remove the user ${user.name}? Their tokens stop working at once, and cannot be restored."
      request=${["DELETE", path(user.name)]}
    >Remove<//>`;
  const columns = [
    { title: "User", value: (user) => user.name },
    { title: "Roles", wraps: true, value: rightsText },
    { title: "Tokens", cell: (user) => user.tokens.map((each) => token(user, each)) },
    { title: "", cell: buttons },
  ];
  return html`
    <${Section} title="Users">
      <${Table} label="Users" columns=${columns} rows=${users} rowKey=${(user) => user.name} empty="Loading…" />
      <div class="filters">
        <${TextFilter} label="Name" value=${name} onChange=${(text) => setForm([text, rights])} />
        <${TextFilter} label="Roles" value=${rights} placeholder="sales=editor, *=viewer" onChange=${(text) => setForm([name, text])} />
        <${Action}
          request=${exists ? ["PUT", path(name), rightsOf(rights)] : ["POST", "users", { name, ...rightsOf(rights) }]}
          then=${(result) => (setForm(["", ""]), setMade(result.token ? result : null))}
        >${exists ? "Change the roles" : "Add the user"}<//>
      </div>
      <${Note}>A role is PROJECT=viewer, operator or editor, or else admin. The project * is all, and (none) the datasets with none.<//>
      ${made && html`<p class="notice" role="status"><span>The token of ${made.name}, which is not shown again: <code>${made.token}</code></span></p>`}
    <//>`;
}

function ChannelList() {
  const [outcomes, setOutcomes] = useState(new Map());
  const note = (outcome) => setOutcomes(new Map([...outcomes, [outcome.channel, outcome]]));
  const columns = [
    { title: "Channel", value: (channel) => channel.name },
    { title: "Type", value: (channel) => channel.type },
    {
      title: "",
      cell: ({ name }) =>
        html`<${Action} kind="small" request=${["POST", `channels/${encodeURIComponent(name)}/test`]} then=${note}>Send a test<//>`,
    },
    {
      title: "Outcome",
      wraps: true,
      cell: ({ name }) => outcomes.get(name)?.reason ?? outcomes.get(name)?.status ?? NOTHING,
    },
  ];
  const channels = useList("channels");
  return html`
    <${Section} title="Channels">
      <${Table} label="Channels" columns=${columns} rows=${channels} rowKey=${(channel) => channel.name} empty="assay.yml has no channels." />
    <//>`;
}

const AdminPage = () => html`<${Title}>Admin<//><${UserList} /><${ChannelList} />`;
