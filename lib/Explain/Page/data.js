// Unpacks the report's data: a rank when it is first shown, and its nodes when first searched.

async function unpack(name) {
  const text = atob(document.getElementById(`data-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function once(load) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, load(key)).get(key);
}

const job = await unpack("job");
const shownRanks = job.ranks.filter((totals) => totals.shown);

const loadRank = once(async (number) => {
  const rank = await unpack(`rank${number}`);
  for (const list of [rank.actions, rank.buffers, rank.messages])
    list.forEach((item, number) => (item.number = number));
  rank.totals = shownRanks.find((totals) => totals.rank === number);
  rank.groups = rank.actions.filter((action) => action.do === "group");
  rank.stored = rank.buffers.filter((buffer) => buffer.space !== "tile");
  rank.temporaries = rank.buffers.filter((buffer) => buffer.space === "arena" && buffer.uses.length > 0);
  return rank;
});

const loadNodes = once(async (number) => {
  const columns = await unpack(`nodes${number}`);
  const text = (name, k) => columns.texts[columns[name][k]];
  return columns.id.map((id, k) => ({
    id,
    number: k,
    label: text("label", k),
    line: text("line", k),
    op: text("op", k),
    type: text("type", k),
    level: text("level", k),
    reason: text("reason", k),
    times: columns.times[k],
    groups: columns.groups[k],
    operands: columns.operands_back[k].map((back) => k - back),
  }));
});

