// Starts the pages on the data that the file itself holds.

{
  const summary = JSON.parse(document.getElementById("summary").textContent);
  const unpack = (name) => {
    const position = summary.datasets.findIndex((each) => each.dataset === name);
    const bytes = Uint8Array.from(atob(document.getElementById(`dataset-${position}`).textContent), (byte) =>
      byte.charCodeAt(0),
    );
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  };
  const pages = new Map();
  const source = { dataset: (name) => pages.get(name) ?? pages.set(name, unpack(name)).get(name) };
  preact.render(html`<${App} source=${source} summary=${summary} />`, document.getElementById("app"));
}
