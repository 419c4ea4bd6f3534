// The frame around the pages.

const ofDataset = (Body) =>
  function DatasetPage({ dataset, ...route }) {
    if (!dataset) return html`<${NotFound} what="dataset" />`;
    return html`
      <${DatasetTitle} dataset=${dataset} />
      <${WithDataset} name=${dataset.dataset}>${(page) => html`<${Body} key=${dataset.dataset} ...${route} dataset=${dataset} page=${page} />`}<//>`;
  };

// A page without a `title` of its own stands `under` another.
const PAGES = new Map([
  ["health", { title: "Health", Page: HealthPage }],
  ["datasets", { title: "Dataset", Page: ofDataset(DatasetBody), hasDataset: true }],
  ["trends", { title: "Trends", Page: ofDataset(TrendsBody), hasDataset: true }],
  ["investigator", { title: "Investigator", Page: ofDataset(InvestigatorBody), hasDataset: true }],
  ["alerts", { under: "trends", Page: AlertPage }],
  ["incidents", { under: "trends", Page: IncidentPage }],
]);

function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

// The dataset that the tabs lead to: the one last looked at, and at first the one that is worst off.
function useDataset(data, route, page) {
  const last = useRef();
  const subject = data.summary[route.page]?.find?.((each) => (each.alert_id ?? each.incident_id) === route.args[0]);
  const asked = page.hasDataset ? route.args[0] : subject?.dataset;
  if (data.datasets.has(asked)) last.current = asked;
  const worst = data.summary.datasets.toSorted((a, b) => b.open_alerts - a.open_alerts)[0];
  const remembered = data.datasets.get(last.current) ?? worst;
  return [page.hasDataset && asked ? data.datasets.get(asked) : remembered, remembered];
}

function App({ source, summary }) {
  const route = useRoute();
  const data = useMemo(
    () => ({
      source,
      summary,
      datasets: new Map(summary.datasets.map((dataset) => [dataset.dataset, dataset])),
      alertsOfIncident: groupBy(summary.alerts, (alert) => alert.incident_id),
    }),
    [source, summary],
  );
  const pages = new Map([...PAGES, ...(source.pages ?? [])]);
  const page = pages.get(route.page) ?? { Page: () => html`<${NotFound} what="page" />` };
  const [dataset, remembered] = useDataset(data, route, page);
  const toHeading = () => document.querySelector("h1")?.focus({ preventScroll: true });
  const isFirst = useRef(true);
  useEffect(() => {
    document.title = `${page.title ?? words(route.page)} · ${summary.project} · Assay`;
    if (!isFirst.current) {
      scrollTo(0, 0);
      toHeading();
    }
    isFirst.current = false;
  }, [route.page, page.hasDataset || route.args[0]]);
  const tab = ([name, { title, hasDataset }]) =>
    title &&
    html`<a href=${link(name, hasDataset && remembered ? [remembered.dataset] : [])} aria-current=${name === (page.under ?? route.page) ? "page" : null}>${title}</a>`;
  return html`
    <${Data.Provider} value=${data}>
      <button class="skip" onClick=${toHeading}>Skip to the content</button>
      <header class="top">
        <a class="brand" href=${link("health")}>Assay <span>${summary.project} · ${summary.target}</span></a>
        <nav aria-label="Pages">${[...pages].map(tab)}</nav>
        <${Search} />
        <${Slot} name="account" />
      </header>
      <main><${Slot} name="notices" /><${page.Page} ...${route} dataset=${dataset} /></main>
      <footer>As of ${utcTime(summary.as_of)}</footer>
    <//>`;
}
