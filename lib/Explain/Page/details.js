// Fills the side panel, with one view for each kind of thing that the URL fragment can name.

const nodeLink = (rank, source) => source.id && link(rank.rank, "node", source.id, nameText(source));
const heading = (...text) => html("h2", {}, text);
const listing = (title, items, show) => items.length > 0 && [html("h3", {}, title), show(items)];
const partLink = (rank, part) => rank.totals.parts > 1 && link(rank.rank, "part", part, `part ${part}`);
const actionsAt = (rank, numbers) => numbers.map((number) => rank.actions[number]);

function lifeView(rank, { space, uses }) {
  if (space === "tile") return ["for one tile, within ", actionLink(rank, rank.actions[uses[0]])];
  if (space !== "arena" || uses.length === 0) return "for the whole run";
  const [first, last] = actionsAt(rank, [uses[0], uses.at(-1)]);
  return ["from ", actionLink(rank, first), " to ", actionLink(rank, last),
          `: ${last.number - first.number + 1} of ${counted(rank.actions.length, "action")}`];
}

function bufferFacts(rank, buffer) {
  const { space, bytes, offset, placement } = buffer;
  return [
    ["where", `${bytesText(bytes)}, ${space}${space === "arena" ? ` at offset ${offset}` : ""}`],
    ["lives", lifeView(rank, buffer)],
    ["layout", buffer.layout],
    ["placement", placement && specText(buffer)],
    ["pages", placement && strip(placement.runs, "page")],
  ];
}

function nodeTable(rank, nodes) {
  return table(nodes, [
    textColumn("node", (node) => nodeLink(rank, node)),
    shortColumn("op", (node) => node.op),
    shortColumn("storage", (node) => node.level),
    textColumn("source", (node) => lineLink(rank.rank, node.line)),
  ], { limit: 15 });
}

function endTable(rank, ends) {
  return table(ends, [
    textColumn("tag", (end) => shortened(end.tag)),
    shortColumn("peer", (end) => `${end.sends ? "to" : "from"} ${end.peer}`),
    numberColumn("bytes", (end) => end.bytes, bytesText),
    textColumn("node", (end) => nodeLink(rank, end)),
    textColumn("source", (end) => lineLink(rank.rank, end.line)),
  ]);
}

/** Returns the graph's nodes, or without a graph the nodes that the plan still names. */
async function nodesOf(rank) {
  if (job.has_graph) return loadNodes(rank.rank);
  const named = new Map();
  const add = (source, level) => named.has(source.id) || named.set(source.id, { ...source, level });
  for (const space of ["arena", "input", "output", "step", "tile", "constant"])
    for (const buffer of rank.buffers)
      if (buffer.space === space) for (const content of buffer.contents) add(content, space === "tile" ? "tile" : "global");
  for (const source of [...rank.totals.ends, ...rank.groups.flatMap((group) => group.launches)]) add(source, "");
  return [...named.values()];
}

const detailViews = {
  async action(rank, key) {
    const action = rank.actions[key];
    if (!action) return null;
    const used = rank.stored.filter((buffer) => buffer.uses.includes(action.number));
    const isWritten = (buffer) => buffer.writers.includes(action.number);
    const live = rank.temporaries.filter(({ uses }) => uses[0] <= action.number && action.number <= uses.at(-1));
    return [
      heading(`Rank ${rank.rank}, ${action.do} ${action.number}`),
      facts([
        ["in", partLink(rank, action.part)],
        ["result", nodeLink(rank, action)],
        ["share", `${percentText(action.cost, rank.totals.cost)} of the step`],
        ["time", job.measured && secondsText(action.cost)],
        ["work", action.launches &&
          `${flopsText(action.flops)} and ${bytesText(action.traffic_bytes)}, in ${counted(action.tiles, "tile")}`],
        ["rows by GPU", action.shares?.length > 0 && strip(action.shares, "row")],
        ["remote", action.remote_bytes > 0 && bytesText(action.remote_bytes)],
        ["arena in use", bytesText(sum(live, (buffer) => buffer.bytes))],
      ]),
      "message" in action && messageTable(rank, [rank.messages[action.message]]),
      listing("Source lines", action.lines ?? [], (lines) => lineTable(rank, lines, action.flops)),
      listing("Kernels", action.launches ?? [], (launches) => launchTable(rank, launches)),
      listing("Writes", used.filter(isWritten), (buffers) => bufferTable(rank, buffers)),
      listing("Reads", used.filter((buffer) => !isWritten(buffer)), (buffers) => bufferTable(rank, buffers)),
      listing("Temporaries in use", live, (buffers) => bufferTable(rank, buffers, true)),
    ];
  },

  async buffer(rank, key) {
    const buffer = rank.buffers[key];
    return buffer && [
      heading(`Rank ${rank.rank}, buffer ${buffer.number}`),
      facts(bufferFacts(rank, buffer)),
      listing(buffer.contents.length > 1 ? "Holds in turn" : "Holds", buffer.contents, (contents) =>
        table(contents, [
          textColumn("node", (content) => [nodeLink(rank, content), html("br", {}), content.type]),
          textColumn("why it is stored", (content) => content.reason),
          textColumn("source", (content) => lineLink(rank.rank, content.line)),
        ])),
      listing("Used by", actionsAt(rank, buffer.uses), (actions) => actionTable(rank, actions)),
    ];
  },

  async node(rank, id) {
    const nodes = await nodesOf(rank);
    const node = nodes.find((other) => other.id === id);
    if (!node) return null;
    const buffers = rank.buffers.filter(({ contents }) => contents.some((content) => content.id === id));
    const stored = buffers.filter(({ space }) => space !== "tile");
    const groups = node.groups ? actionsAt(rank, node.groups)
      : rank.groups.filter(({ launches }) => launches.some((launch) => launch.id === id && launch.nodes > 0));
    const show = (others) => nodeTable(rank, others);
    return [
      heading(`Rank ${rank.rank}, node `, html("span", {}, nameText(node))),
      facts([
        ["is", [node.op, node.type].filter(Boolean).join(" ")],
        ["source", node.line && link(rank.rank, "line", node.line, node.line)],
        ["storage", node.level],
        ["why", node.reason],
        ["computed", node.times > 0 && (node.times === 1 ? "once" : `${node.times.toFixed(2)} times over`)],
      ]),
      stored.slice(0, 8).map((buffer) => [
        html("h3", {}, link(rank.rank, "buffer", buffer.number, `Buffer ${buffer.number}`)),
        facts(bufferFacts(rank, buffer)),
      ]),
      listing("Computed in", groups, (actions) => actionTable(rank, actions)),
      listing("Messages", rank.totals.ends.filter((end) => end.id === id), (ends) => endTable(rank, ends)),
      listing("Reads", (node.operands ?? []).map((number) => nodes[number]), show),
      listing("Read by", nodes.filter((other) => other.operands?.includes(node.number)), show),
    ];
  },

  async line(rank, line) {
    const flopsIn = ({ lines }) => lines.find(([other]) => other === line)?.[1];
    const flops = flopsIn(rank) ?? 0;
    return [
      heading(line),
      facts([["work", `${flopsText(flops)}, ${percentText(flops, rank.totals.flops)} of rank ${rank.rank}`]]),
      listing("Computed in", rank.groups.filter((group) => flopsIn(group) !== undefined), (groups) => actionTable(rank, groups)),
      listing("Buffers", rank.stored.filter(({ contents }) => contents.some((content) => content.line === line)),
        (buffers) => bufferTable(rank, buffers)),
      listing("Nodes", (await nodesOf(rank)).filter((node) => node.line === line), (nodes) => nodeTable(rank, nodes)),
    ];
  },

  async kernel(rank, key) {
    const isOwn = (launch) => launch.kernel === Number(key);
    const groups = rank.groups.filter(({ launches }) => launches.some(isOwn));
    return groups.length > 0 && [
      heading(`Rank ${rank.rank}, kernel ${key}`),
      listing("Groups", groups, (actions) => actionTable(rank, actions)),
      listing("Launches", groups.flatMap(({ launches }) => launches.filter(isOwn)), (launches) => launchTable(rank, launches)),
    ];
  },

  async part(rank, key) {
    const part = Number(key);
    const cost = rank.totals.part_costs[part];
    return cost !== undefined && [
      heading(`Rank ${rank.rank}, part ${part}`),
      facts([["share", `${percentText(cost, rank.totals.cost)} of the step`], ["time", job.measured && secondsText(cost)]]),
      listing("Actions", rank.actions.filter((action) => action.part === part), (actions) => actionTable(rank, actions)),
      listing("Receives and sends", rank.totals.ends.filter((end) => end.part === part), (ends) => endTable(rank, ends)),
    ];
  },

  async route(_, key) {
    const route = routes.find((other) => other.key === key);
    return route && [
      heading(`From rank ${route.from}, part ${route.fromPart}, to rank ${route.to}, part ${route.toPart}`),
      endTable({ rank: route.from }, route.ends),
    ];
  },

  async message(rank, key) {
    const message = rank.messages[key];
    return message && [
      heading(`Rank ${rank.rank}, message ${message.sends ? "to" : "from"} rank ${message.peer}`),
      actionTable(rank, rank.actions.filter((action) => action.message === message.number)),
      listing("Arrays", message.arrays, (arrays) => table(arrays, [
        textColumn("tag", (array) => link(rank.rank, "buffer", array.buffer, shortened(array.tag))),
        numberColumn("bytes", (array) => array.bytes, bytesText),
        shortColumn("layout", (array) => array.layout),
        shortColumn("fill", (array) => array.fill),
      ])),
    ];
  },

  search: searchView,
};

