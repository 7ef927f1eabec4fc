// Draws the parts of all ranks, and the messages between them.

/** Returns one link for each pair of parts between which arrays travel. */
function listRoutes() {
  const keyOf = (from, to, tag) => `${from} ${to} ${tag}`;
  const arrivals = new Map();
  for (const { rank, ends } of shownRanks)
    for (const end of ends) if (!end.sends) arrivals.set(keyOf(end.peer, rank, end.tag), end.part);
  const routes = new Map();
  for (const { rank, ends } of shownRanks)
    for (const end of ends) {
      const toPart = arrivals.get(keyOf(rank, end.peer, end.tag));
      if (!end.sends || toPart === undefined) continue;
      const key = [rank, end.part, end.peer, toPart].join("-");
      if (!routes.has(key)) routes.set(key, { key, from: rank, fromPart: end.part, to: end.peer, toPart, ends: [] });
      routes.get(key).ends.push(end);
    }
  return [...routes.values()];
}

/** Gives each part of each rank a column, to the right of all parts that it waits for. */
function findColumns(routes) {
  const columns = new Map(shownRanks.map(({ rank }) => [rank, []]));
  const senders = new Map();
  for (const route of routes) {
    const key = `${route.to}-${route.toPart}`;
    (senders.get(key) ?? senders.set(key, []).get(key)).push(route);
  }
  const columnOf = (route) => columns.get(route.from)[route.fromPart];
  for (let moved = true; moved; ) {
    moved = false;
    for (const { rank, parts } of shownRanks) {
      const own = columns.get(rank);
      while (own.length < parts) {
        const awaited = senders.get(`${rank}-${own.length}`) ?? [];
        if (awaited.some((route) => columnOf(route) === undefined)) break;
        own.push(Math.max((own.at(-1) ?? -1) + 1, largest(awaited, (route) => columnOf(route) + 1)));
        moved = true;
      }
    }
  }
  // A part may receive what it sends itself.
  for (const { rank, parts } of shownRanks)
    for (const own = columns.get(rank); own.length < parts; ) own.push((own.at(-1) ?? -1) + 1);
  return columns;
}

const routes = listRoutes();

function drawParts(current, width, drawing, rowHeight) {
  const columns = findColumns(routes);
  const count = 1 + largest([...columns.values()], (own) => own.at(-1));
  const left = 58;
  const pitch = Math.min(240, Math.max(64, (width - left) / (count - 0.45)));
  const [boxWidth, boxHeight] = [0.55 * pitch - 1, 24];
  drawing.style.width = `${Math.max(width, left + (count - 0.45) * pitch)}px`;
  const rows = new Map(shownRanks.map(({ rank }, row) => [rank, row]));
  const x = (rank, part) => left + pitch * columns.get(rank)[part];
  const y = (rank) => rowHeight * (rows.get(rank) + 0.5);

  const mostBytes = largest(routes, (route) => sum(route.ends, (end) => end.bytes));
  const curves = routes.map(({ key, from, fromPart, to, toPart, ends }) => {
    const bytes = sum(ends, (end) => end.bytes);
    const [x1, x2] = [x(from, fromPart) + boxWidth, x(to, toPart)];
    const middle = (x1 + x2) / 2;
    return shapeLink(current.rank, "route", key,
      `rank ${from} to rank ${to}: ${counted(ends.length, "array")}, ${bytesText(bytes)}`,
      svg("path", {
        class: "message",
        "stroke-width": 1 + (2 * bytes) / (mostBytes || 1),
        d: `M${x1} ${y(from)}C${middle} ${y(from)} ${middle} ${y(to)} ${x2} ${y(to)}`,
      }));
  });

  const mostCost = largest(shownRanks, (totals) => largest(totals.part_costs, Number));
  const lanes = shownRanks.map(({ rank, cost: total, part_costs }) =>
    svg("g", { class: rank === current.rank ? "current" : "" },
      shapeLink(rank, "show", "rank", `Show rank ${rank}`,
        label(0, y(rank) + 4, "start", `rank ${rank}`, rank === current.rank ? "ink" : "")),
      part_costs.map((cost, part) => {
        const box = { x: x(rank, part), y: y(rank) - boxHeight / 2, height: boxHeight, rx: 3 };
        const share = total > 0 ? (100 * cost) / total : 0;
        return shapeLink(rank, "part", part,
          `rank ${rank}, part ${part}: ${job.measured ? secondsText(cost) : percentText(cost, total)}`,
          svg("rect", { ...box, class: "part", width: boxWidth }),
          svg("rect", { ...box, class: "cost", x: box.x + 1, y: box.y + 1, height: boxHeight - 2,
                        width: ((boxWidth - 2) * cost) / (mostCost || 1) }),
          label(box.x + boxWidth / 2, y(rank) + 4, "middle", `${share.toFixed(0)}%`, "ink"));
      })));
  return [shownRanks.map(({ rank }) => rule(left, y(rank), left + (count - 1) * pitch, y(rank))), curves, lanes];
}

function rankTable() {
  const rankCell = ({ rank, shown }) => (shown ? link(rank, "show", "rank", `rank ${rank}`) : `rank ${rank}`);
  return table(job.ranks, [
    shortColumn("rank", rankCell),
    job.measured && numberColumn("time", (totals) => totals.cost, secondsText),
    numberColumn("parts", (totals) => totals.parts),
    numberColumn("groups", (totals) => totals.groups),
    numberColumn("flops", (totals) => totals.flops, flopsText),
    numberColumn("traffic", (totals) => totals.traffic_bytes, bytesText),
    numberColumn("arena", (totals) => totals.arena_bytes, bytesText),
    numberColumn("messages", (totals) => totals.sent_messages),
    numberColumn("sent", (totals) => totals.sent_bytes, bytesText),
  ], { limit: 8 });
}

function partsCard(rank) {
  if (job.ranks.length === 1 && rank.totals.ends.length === 0) return null;
  const rowHeight = 38;
  const others = shownRanks.length < job.ranks.length ? ` ${shownRanks.length} of the ranks are drawn; --rank chooses them.` : "";
  return wide(card("parts", "Parts and messages",
    `Each box is a part, with its share of the rank's step${job.measured ? ", waits included" : ""}. Messages run from left to right.${others}`,
    chart(rowHeight * shownRanks.length, (width, drawing) => drawParts(rank.totals, width, drawing, rowHeight))));
}

function ranksCard() {
  return job.ranks.length > 1 && wide(card("ranks", "Ranks", "For one step.", rankTable()));
}

function messageTable(rank, messages) {
  return table(messages, [
    shortColumn("message", ({ number, sends, peer }) =>
      link(rank.rank, "message", number, `${sends ? "to" : "from"} rank ${peer}`)),
    numberColumn("bytes", (message) => message.bytes, bytesText),
    numberColumn("arrays", (message) => message.arrays.length),
    textColumn("first tag", (message) => shortened(message.arrays[0]?.tag ?? "")),
  ]);
}

function messagesCard(rank) {
  return rank.messages.length > 0 &&
    card("messages", "Messages", "Arrays for one peer travel together.", messageTable(rank, rank.messages));
}

