// Figures and times as people read them.

const NOTHING = "–";
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const PRECISE = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 5 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });
const SPANS = [
  [172800, 86400, "d"],
  [7200, 3600, "h"],
  [0, 60, "min"],
];
const SIZES = [
  [1e12, 1e12, "TB"],
  [1e9, 1e9, "GB"],
  [1e6, 1e6, "MB"],
  [0, 1e3, "kB"],
];

function inUnit(unit, value) {
  if (value == null) return NOTHING;
  const size = Math.abs(value);
  if (unit === "percent") {
    // 99.99% is not 100%, and the difference may be the very thing alerted on.
    const rounded = +value.toFixed(1);
    return `${rounded === 0 || rounded === 100 ? +value.toFixed(4) : rounded}%`;
  }
  if (unit === "seconds" || unit === "bytes") {
    const [, factor, name] = (unit === "bytes" ? SIZES : SPANS).find(([least]) => size >= least);
    return `${PRECISE.format(+(value / factor).toFixed(1))} ${name}`;
  }
  if (size >= 1e15 || (size && size < 1e-6)) return value.toExponential(3);
  return (unit === "count" || size >= 1e5 ? WHOLE : PRECISE).format(value);
}

const onAxis = (unit, value) =>
  ["count", "number"].includes(unit) && Math.abs(value) >= 1e4 && Math.abs(value) < 1e15
    ? COMPACT.format(value)
    : inUnit(unit === "count" ? "number" : unit, value);

const counted = (number, noun) => `${WHOLE.format(number)} ${noun}${number === 1 ? "" : "s"}`;
const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
const nodeName = (id) => id.split(".").slice(2).join(".") || id;

function utcTime(time) {
  const date = new Date(time ?? NaN);
  return isNaN(date) ? NOTHING : `${date.toISOString().slice(0, -8).replace("T", " ")} UTC`;
}

const utcDate = (time) => utcTime(time).split(" ")[0];
const dateFormats = new Map();

// A period of a day or more by its date in the dataset's zone; any other time in UTC.
function observationTime(time, period, timezone) {
  if (!period || period === "hour") return utcTime(time);
  const timeZone = timezone || "UTC";
  if (!dateFormats.has(timeZone)) dateFormats.set(timeZone, new Intl.DateTimeFormat("sv-SE", { timeZone }));
  return dateFormats.get(timeZone).format(new Date(time));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

const distinct = (values) => [...new Set(values)].filter((value) => value != null).sort();
const contains = (text, part) => text.toLowerCase().includes(part.trim().toLowerCase());
