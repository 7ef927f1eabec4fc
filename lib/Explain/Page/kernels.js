// Shows where the time goes: the roofline, the groups, and the source lines.

const actionLink = (rank, action) => link(rank.rank, "action", action.number, `${action.do} ${action.number}`);

const hasPeaks = (rank) => rank.totals.peak_bytes > 0;

/** Without measured peaks, only the ratio of the peak flops to the peak bandwidth has a meaning. */
function roofOf(rank) {
  return hasPeaks(rank)
    ? { flops: rank.totals.peak_flops, bytes: rank.totals.peak_bytes }
    : { flops: 1, bytes: 1 / job.assumed_flops_per_byte };
}

function drawRoofline(rank, groups, width, height) {
  const roof = roofOf(rank);
  const ridge = roof.flops / roof.bytes;
  const limitAt = (intensity) => Math.min(roof.flops, roof.bytes * intensity);
  const points = groups.map((group) => {
    const intensity = group.flops / group.traffic_bytes;
    return { group, intensity, rate: hasPeaks(rank) ? group.flops / group.cost : limitAt(intensity) };
  });
  const decades = (values) => [
    Math.floor(Math.log10(values.reduce((a, b) => Math.min(a, b))) - 0.1),
    Math.ceil(Math.log10(largest(values, Number)) + 0.1),
  ];
  const [x0, x1] = decades([ridge / 4, ridge * 2, ...points.map((point) => point.intensity)]);
  const rates = [roof.flops, roof.flops / 4, ...points.map((point) => point.rate)];
  const [y0, y1] = [decades(rates)[0], Math.log10(2.5 * largest(rates, Number))];
  const [left, right, top, bottom] = [hasPeaks(rank) ? 74 : 44, width - 16, 8, height - 34];
  const x = (intensity) => left + ((right - left) * (Math.log10(intensity) - x0)) / (x1 - x0);
  const y = (rate) => bottom - ((bottom - top) * (Math.log10(rate) - y0)) / (y1 - y0);
  const ticks = (first, last) => Array.from({ length: Math.floor(last) - first + 1 }, (_, k) => Number(`1e${first + k}`));
  const rateText = (rate) =>
    hasPeaks(rank) ? `${flopsText(rate).replace(/\.0+/, "")}/s` : `${Number((100 * rate).toPrecision(1))}%`;

  const start = Math.max(10 ** x0, 10 ** y0 / roof.bytes);
  const corners = [start, ridge, 10 ** x1].map((intensity) => `${x(intensity)},${y(limitAt(intensity))}`);
  const mostCost = largest(groups, (group) => group.cost);
  points.sort((a, b) => b.group.cost - a.group.cost);
  return [
    ticks(x0, x1).map((tick) => [rule(x(tick), top, x(tick), bottom), label(x(tick), bottom + 14, "middle", tick)]),
    ticks(y0, y1).map((tick) => [rule(left, y(tick), right, y(tick)), label(left - 6, y(tick) + 4, "end", rateText(tick))]),
    label((left + right) / 2, height - 3, "middle", "flops for each byte of traffic"),
    svg("polyline", { class: "roof", points: corners.join(" ") }),
    label(right - 4, y(roof.flops) - 8, "end",
      hasPeaks(rank) ? `peaks: ${flopsText(roof.flops)}/s, ${bytesText(roof.bytes)}/s` : "peak"),
    points.map(({ group, intensity, rate }) =>
      shapeLink(rank.rank, "action", group.number,
        `group ${group.number}, ${nameText(group)}: ${percentText(group.cost, rank.totals.cost)} of the step`,
        svg("circle", { class: "point", cx: x(intensity), cy: y(rate), r: 3 + 9 * Math.sqrt(group.cost / mostCost) }))),
  ];
}

function rooflineCard(rank) {
  const height = 270;
  const groups = rank.groups.filter((group) => group.flops > 0 && group.traffic_bytes > 0 && group.cost > 0);
  const hint = hasPeaks(rank)
    ? "Each circle is a group of kernels, and grows with its measured time. One above the roof finds its data in a cache."
    : `Each group of kernels at its best, if a byte costs ${job.assumed_flops_per_byte} flops.${job.measured ? "" : " --profile gives measured times."}`;
  const missing = rank.groups.length - groups.length;
  return card("roofline", "Roofline", [hint, missing > 0 && ` Not drawn: ${counted(missing, "group")} without flops.`],
    chart(height, (width) => drawRoofline(rank, groups, width, height)));
}

function sourceCell(rank, { lines, line }) {
  if (!lines?.length) return lineLink(rank.rank, line);
  return [lineLink(rank.rank, lines[0][0]), lines.length > 1 && html("span", { class: "muted" }, ` +${lines.length - 1}`)];
}

const shareColumn = (rank) => numberColumn("share", (action) => action.cost, (cost) => shareBar(cost, rank.totals.cost));

function actionTable(rank, actions) {
  return table(actions, [
    shortColumn("action", (action) => actionLink(rank, action)),
    shareColumn(rank),
    textColumn("result", nameText),
    textColumn("source", (action) => sourceCell(rank, action)),
  ]);
}

function groupsCard(rank) {
  return card("groups", "Costliest groups", "A group takes a tile at a time through its kernels.",
    table(rank.groups, [
      shortColumn("group", (group) => actionLink(rank, group)),
      shareColumn(rank),
      job.measured && numberColumn("time", (group) => group.cost, secondsText),
      hasPeaks(rank) && numberColumn("of roof", (group) => group.roofline, (part) => percentText(part, 1)),
      numberColumn("flops", (group) => group.flops, flopsText),
      numberColumn("traffic", (group) => group.traffic_bytes, bytesText),
      rank.lines.length > 0 ? textColumn("source", (group) => sourceCell(rank, group)) : textColumn("result", nameText),
    ], { sortBy: "share" }));
}

function launchTable(rank, launches, limit) {
  return table(launches, [
    shortColumn("kernel", ({ kernel }) => link(rank.rank, "kernel", kernel, `${kernel}: ${shortened(job.kernels[kernel])}`)),
    launches[0]?.count && numberColumn("launches", (launch) => launch.count),
    job.measured && numberColumn("time", (launch) => launch.seconds, secondsText),
    numberColumn("flops", (launch) => launch.flops, flopsText),
    numberColumn("nodes", (launch) => launch.nodes),
    textColumn("result", (launch) => nodeLink(rank, launch)),
    textColumn("source", (launch) => lineLink(rank.rank, launch.line)),
  ], { sortBy: job.measured ? "time" : "flops", limit });
}

function kernelsCard(rank) {
  const kernels = new Map();
  for (const launch of rank.groups.flatMap((group) => group.launches)) {
    if (!kernels.has(launch.kernel)) kernels.set(launch.kernel, { ...launch, count: 0, flops: 0, seconds: 0 });
    const total = kernels.get(launch.kernel);
    total.count++;
    total.flops += launch.flops;
    total.seconds += launch.seconds;
  }
  return card("kernels", "Costliest kernels", "Over all launches of each, with the result of the first.",
    launchTable(rank, [...kernels.values()]));
}

function lineTable(rank, lines, flops) {
  return table(lines, [
    textColumn("source", ([line]) => link(rank.rank, "line", line, shortened(line))),
    numberColumn("share", (row) => row[1], (part) => shareBar(part, flops)),
    numberColumn("flops", (row) => row[1], flopsText),
  ]);
}

function linesCard(rank) {
  return rank.lines.length > 0 &&
    card("lines", "Source lines", "The flops of a node that was inlined count for its reader's line.",
      lineTable(rank, rank.lines, rank.totals.flops));
}

