// Every view has an address: #/page/argument/argument?filter=value. Notifications link to alerts and incidents.

function link(page, args = [], filters = {}) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value != null)).toString();
  return `#/${[page, ...args].map(encodeURIComponent).join("/")}${query && "?"}${query}`;
}

function currentRoute() {
  const [path, query = ""] = location.hash.replace(/^#\/?/, "").split("?");
  const decode = (part) =>
    new URLSearchParams(`part=${part.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("part");
  const [page, ...args] = path.split("/").map(decode);
  return { page: page || "health", args, filters: Object.fromEntries(new URLSearchParams(query)) };
}

// A filter is no new page, so it adds nothing to the browser's history.
function setFilters(changes) {
  const { page, args, filters } = currentRoute();
  location.replace(link(page, args, { ...filters, ...changes }));
}
