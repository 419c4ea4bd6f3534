// The charts. Each is a Chart.js configuration, made from the page's colours.

const PRIORITIES = ["high", "medium", "low"];
const DARK = matchMedia("(prefers-color-scheme: dark)");

function Canvas({ label, size = "", configure, inputs }) {
  const canvas = useRef();
  useEffect(() => {
    let chart;
    const draw = () => {
      const style = getComputedStyle(document.body);
      const colour = (name) => style.getPropertyValue(`--${name}`);
      Object.assign(Chart.defaults, { color: colour("muted"), borderColor: colour("line"), animation: false });
      Chart.defaults.font.family = style.fontFamily;
      chart?.destroy();
      chart = new Chart(canvas.current, configure(colour));
    };
    draw();
    DARK.addEventListener("change", draw);
    return () => {
      DARK.removeEventListener("change", draw);
      chart.destroy();
    };
  }, inputs);
  return html`<div class="chart ${size}"><canvas ref=${canvas} role="img" aria-label=${label} /></div>`;
}

const chartOptions = (unit, y = {}, x = {}) => ({
  maintainAspectRatio: false,
  interaction: { mode: "index", intersect: false },
  scales: {
    x: { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 32 }, ...x },
    y: {
      border: { display: false },
      afterFit: (axis) => (axis.width = Math.max(axis.width, 52)),
      ticks: {
        maxTicksLimit: 6,
        precision: unit === "count" ? 0 : undefined,
        callback: (value) => onAxis(unit, value),
      },
      ...y,
    },
  },
  plugins: {
    legend: { position: "bottom", labels: { boxWidth: 10, boxHeight: 10, filter: (item) => item.text } },
    tooltip: {
      filter: (item) => item.raw != null,
      callbacks: { label: (item) => `${item.dataset.tip ?? item.dataset.label}: ${inUnit(unit, item.raw)}` },
    },
  },
});

// Alerts by priority, at each of `labels`. `onPick` gets the label and, if a bar was hit, its priority.
function AlertBars({ label, labels, alerts, labelOf, picked, onPick, size }) {
  const configure = (colour) => {
    const groups = groupBy(alerts, (alert) => `${alert.priority} ${labelOf(alert)}`);
    const options = chartOptions("count", { stacked: true, suggestedMax: 2 }, { stacked: true });
    if (onPick) {
      options.onHover = (event, hits, chart) => (chart.canvas.style.cursor = hits.length ? "pointer" : "");
      options.onClick = (event, hits, chart) => {
        const [bar] = chart.getElementsAtEventForMode(event, "nearest", { intersect: true }, true);
        if (hits.length) onPick(labels[hits[0].index], bar && PRIORITIES[bar.datasetIndex]);
      };
    }
    const datasets = PRIORITIES.map((priority) => ({
      label: words(priority),
      data: labels.map((each) => groups.get(`${priority} ${each}`)?.length ?? null),
      backgroundColor: ({ dataIndex }) =>
        colour(priority) + (picked && labels[dataIndex] && labels[dataIndex] !== picked ? "55" : ""),
      maxBarThickness: 28,
    }));
    return { type: "bar", data: { labels, datasets }, options };
  };
  return html`<${Canvas} label=${label} size=${size} configure=${configure} inputs=${[alerts, labels.join(), picked]} />`;
}

// `points` have a `label`, a `value`, and whether they are `complete` and `excluded`.
function RecordBars({ points }) {
  const kinds = [
    ["Rows", "accent", (point) => point.complete && !point.excluded],
    ["Rows so far", "band-line", (point) => !point.complete && !point.excluded],
    ["Excluded", "muted", (point) => point.excluded],
  ];
  const configure = (colour) => ({
    type: "bar",
    data: {
      labels: points.map((point) => point.label),
      datasets: kinds
        .filter(([, , holds]) => points.some(holds))
        .map(([label, name, holds]) => ({
          label,
          data: points.map((point) => (holds(point) ? point.value : null)),
          backgroundColor: colour(name),
          maxBarThickness: 28,
        })),
    },
    options: chartOptions("count", { stacked: true }, { stacked: true }),
  });
  return html`<${Canvas} label="Records per scan" configure=${configure} inputs=${[points]} />`;
}

// A series within its expected band. A band with one end is open towards the edge of the chart.
function BandChart({ series, labels, isAlerted, size }) {
  const configure = (colour) => {
    const [hasLower, hasUpper] = [series.lower, series.upper].map((ends) => ends.some((end) => end != null));
    const end = {
      pointStyle: "rect",
      pointRadius: 0,
      pointHitRadius: 0,
      borderWidth: 1,
      borderColor: colour("band-line"),
      backgroundColor: colour("band"),
    };
    const marks = (label, name, holds) => ({
      label,
      data: series.values.map((value, index) => (holds(index) ? value : null)),
      showLine: false,
      pointRadius: 4.5,
      backgroundColor: colour(name),
      borderColor: colour("card"),
    });
    const datasets = [
      marks("Alerted", "high", isAlerted),
      marks("Excluded", "muted", (index) => series.is_excluded[index]),
      {
        label: series.label,
        data: series.values,
        borderColor: colour("accent"),
        backgroundColor: colour("accent"),
        borderWidth: 2,
        pointStyle: labels.length > 40 ? "line" : "circle",
        pointRadius: labels.length > 40 ? 0 : 2,
      },
      {
        label: "Expected",
        data: series.expected,
        borderColor: colour("muted"),
        backgroundColor: colour("muted"),
        borderWidth: 1,
        borderDash: [3, 3],
        pointStyle: "line",
        pointRadius: 0,
      },
      { ...end, label: "Expected range", tip: "At most", data: series.upper, fill: hasLower ? "+1" : "start" },
      {
        ...end,
        label: hasUpper ? "" : "Expected range",
        tip: "At least",
        data: series.lower,
        fill: hasUpper ? false : "end",
      },
    ].filter((dataset) => dataset.data.some((value) => value != null));
    const options = chartOptions(series.unit, {}, { offset: true });
    options.plugins.legend.labels.usePointStyle = true;
    return { type: "line", data: { labels, datasets }, options };
  };
  return html`<${Canvas} label="${series.label} and its expected range" size=${size} configure=${configure} inputs=${[series]} />`;
}
