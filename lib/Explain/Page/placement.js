// Shows which GPU holds which pages and computes which rows.

const deviceColour = (device) => `hsl(${(215 + 137.5 * device) % 360} 60% 56%)`;

/** Draws runs of [first item, count, device]. It skips some of those too short to see. */
function strip(runs, unit) {
  const total = largest(runs, ([first, count]) => first + count);
  const stride = Math.ceil(runs.length / 1000) | 1;
  const drawn = runs.filter((_, k) => k % stride === 0);
  return svg("svg", { class: "strip", viewBox: `0 0 ${total || 1} 1`, preserveAspectRatio: "none" },
    drawn.map(([first, count, device], k) =>
      svg("rect", { x: first, width: (drawn[k + 1]?.[0] ?? total) - first, height: 1, fill: deviceColour(device) },
        svg("title", {}, `${counted(count, unit)} from ${first} on GPU ${device}`))));
}

function deviceTable(rank) {
  const devices = Array.from({ length: job.devices }, (_, number) => ({ number, bytes: 0, rows: 0 }));
  const addPages = (runs) => runs.forEach(([, count, device]) => (devices[device].bytes += count * job.page_bytes));
  addPages(rank.arena_pages);
  addPages(rank.constant_pages);
  for (const { space, placement, bytes } of rank.stored) {
    if (space === "arena" || space === "constant") continue;
    if (placement.spec) addPages(placement.runs);
    else devices[placement.runs[0][2]].bytes += bytes;
  }
  for (const group of rank.groups) for (const [, rows, device] of group.shares) devices[device].rows += rows;
  const allRows = sum(devices, (device) => device.rows);
  return table(devices, [
    shortColumn("GPU", ({ number }) => [
      html("span", { class: "swatch", style: `background: ${deviceColour(number)}` }), `GPU ${number}`,
    ]),
    numberColumn("memory", (device) => device.bytes, bytesText),
    numberColumn("rows computed", (device) => device.rows, (rows) => shareBar(rows, allRows)),
  ]);
}

const accuracyOf = ({ placement, bytes }) => (bytes > 0 ? placement.local_bytes / bytes : 1);
const specText = ({ placement }) => placement.spec || `on GPU ${placement.runs[0][2]}`;

function placementCard(rank) {
  if (job.devices < 2) return null;
  const remote = sum(rank.groups, (group) => group.remote_bytes);
  return wide(card("placement", "Pages on the GPUs",
    `A page has ${bytesText(job.page_bytes)}. A step takes about ${bytesText(remote)} from other GPUs, ` +
      `${percentText(remote, rank.totals.traffic_bytes)} of its traffic.`,
    deviceTable(rank),
    facts([["arena", rank.arena_pages], ["constants", rank.constant_pages]].map(([name, runs]) =>
      [name, runs.length > 0 && strip(runs, "page")])),
    table(rank.stored, [
      textColumn("buffer", (buffer) => link(rank.rank, "buffer", buffer.number, bufferName(buffer))),
      shortColumn("space", (buffer) => buffer.space),
      numberColumn("bytes", (buffer) => buffer.bytes, bytesText),
      textColumn("placement", specText),
      numberColumn("accuracy", accuracyOf, (share) => percentText(share, 1)),
      shortColumn("pages", (buffer) => strip(buffer.placement.runs, "page")),
    ], { sortBy: "bytes" })));
}

