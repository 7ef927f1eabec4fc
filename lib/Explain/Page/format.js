// Formats numbers and names in the same way as the text reports do.

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  const isWhole = value >= 100 || (unit === 0 && Number.isInteger(value));
  return `${value.toFixed(isWhole ? 0 : value >= 10 ? 1 : 2)} ${units[unit]}`;
}

const bytesText = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const flopsText = (flops) => scaled(flops, 1000, ["flop", "kflop", "Mflop", "Gflop", "Tflop"]);
const secondsText = (seconds) => scaled(seconds * 1e6, 1000, ["µs", "ms", "s"]);
const percentText = (part, whole) => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

/** Leaves out the middle, since the end of a path says more than its start. */
function shortened(text, limit = 80) {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit / 4)}…${text.slice(-0.75 * limit)}`;
}

function nameText({ id, label }) {
  return label && label !== id ? `${shortened(label)} (${shortened(id)})` : shortened(id);
}

const fileText = (line) => shortened(line.slice(line.lastIndexOf("/") + 1));

const sum = (items, size) => items.reduce((total, item) => total + size(item), 0);
const largest = (items, size) => items.reduce((most, item) => Math.max(most, size(item)), 0);

