// Finds source lines, groups, nodes and messages on the rank that is shown.

async function searchView(rank, query) {
  const wanted = query.trim().toLowerCase();
  const has = (text) => text.toLowerCase().includes(wanted);
  const fits = ({ id, label, line }) => has(id) || has(label) || has(line);
  const isExact = ({ id, label }) => id.toLowerCase() === wanted || label.toLowerCase() === wanted;
  const nodes = (await nodesOf(rank)).filter(fits);
  const lists = [
    listing("Source lines", rank.lines.filter(([line]) => has(line)), (lines) => lineTable(rank, lines, rank.totals.flops)),
    listing("Groups", rank.groups.filter((group) => fits(group) || wanted === `group ${group.number}`),
      (groups) => actionTable(rank, groups)),
    listing("Nodes", [...nodes.filter(isExact), ...nodes.filter((node) => !isExact(node))], (found) => nodeTable(rank, found)),
    listing("Receives and sends", rank.totals.ends.filter((end) => has(end.tag)), (ends) => endTable(rank, ends)),
  ];
  return [
    heading(`Rank ${rank.rank}: “`, html("span", {}, shortened(query)), "”"),
    lists.some(Boolean) ? lists : note("Nothing fits."),
    !job.has_graph && html("p", { class: "muted", style: "margin-top: 12px" },
      "A plan keeps only the nodes that it stores. Explain the graph to find the others."),
  ];
}

