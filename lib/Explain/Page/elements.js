// Builds the page's elements. Every string enters the page here, as text and never as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The URL fragment says what is shown, so the browser's history and bookmarks work. */
const addressOf = (rank, kind, key) => `#${new URLSearchParams({ rank, [kind]: key })}`;
const link = (rank, kind, key, text) => html("a", { href: addressOf(rank, kind, key) }, text);
const shapeLink = (rank, kind, key, hint, ...shapes) =>
  svg("a", { href: addressOf(rank, kind, key) }, svg("title", {}, hint), shapes);

function lineLink(rank, line) {
  return line && html("a", { href: addressOf(rank, "line", line), title: line }, fileText(line));
}

const note = (...text) => html("p", { class: "muted" }, text);

function card(id, title, hint, ...content) {
  return html("section", { id }, html("h2", {}, title), note(hint), content);
}

function wide(section) {
  section.classList.add("wide");
  return section;
}

/** Lists names with their values, and leaves out the names that have none. */
function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === 0);
  return html("dl", {}, given.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

function shareBar(part, whole) {
  const share = percentText(part, whole);
  return html("span", { class: "share", style: `--share: ${share}` }, share);
}

const numberColumn = (title, value, format = String) => ({
  title, value, kind: "number", cell: (row) => format(value(row)),
});
const textColumn = (title, cell) => ({ title, cell, kind: "text" });
const shortColumn = (title, cell) => ({ title, cell, kind: "" });

/** Shows a few rows, and more on request. A column with a `value` sorts by it when clicked. */
function table(rows, allColumns, { sortBy, limit = 10 } = {}) {
  if (rows.length === 0) return note("None.");
  const columns = allColumns.filter((column) => column && (column.value || rows.some(column.cell)));
  const body = html("tbody", {});
  const more = html("button", {});
  const headings = columns.map(({ kind, title, value }) =>
    html("th", { class: value ? `${kind} sorts` : kind }, title));
  let sorted = rows;

  function show() {
    body.replaceChildren();
    for (const row of sorted.slice(0, limit))
      body.append(html("tr", {}, columns.map(({ kind, cell }) => html("td", { class: kind }, cell(row)))));
    more.hidden = rows.length <= limit;
    more.textContent = `Show more of ${rows.length.toLocaleString("en")}`;
  }
  function sort(position) {
    const rises = headings[position].ariaSort === "descending";
    for (const heading of headings) heading.ariaSort = null;
    headings[position].ariaSort = rises ? "ascending" : "descending";
    const { value } = columns[position];
    sorted = [...rows].sort((a, b) => (rises ? value(a) - value(b) : value(b) - value(a)));
    show();
  }

  more.onclick = () => {
    limit *= 4;
    show();
  };
  columns.forEach(({ value }, position) => value && (headings[position].onclick = () => sort(position)));
  if (sortBy) sort(columns.findIndex(({ title }) => title === sortBy));
  else show();
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body), more);
}

/** Redraws a chart whenever its width changes, so that its text keeps its size. */
function chart(height, draw) {
  const holder = html("div", { class: "scroll", style: `min-height: ${height}px` });
  let drawnWidth = 0;
  new ResizeObserver(() => {
    if (holder.clientWidth === 0 || holder.clientWidth === drawnWidth) return;
    drawnWidth = holder.clientWidth;
    const drawing = svg("svg", { height });
    holder.replaceChildren(filled(drawing, {}, [draw(drawnWidth, drawing)]));
    markChosen();
  }).observe(holder);
  return holder;
}

const label = (x, y, anchor, text, kind = "") => svg("text", { x, y, "text-anchor": anchor, class: kind }, text);
const rule = (x1, y1, x2, y2, kind = "grid") => svg("line", { x1, y1, x2, y2, class: kind });

function markChosen() {
  for (const shape of document.querySelectorAll("svg a"))
    shape.classList.toggle("chosen", shape.getAttribute("href") === location.hash);
}

