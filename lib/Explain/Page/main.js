// Assembles the page, and updates it when the URL fragment changes.

const [main, details, search, rankChoice] = ["main", "details", "search", "rank"].map((id) => document.getElementById(id));

function figuresCard(rank) {
  const { totals } = rank;
  const figures = [
    job.measured && [secondsText(totals.cost), "a step"],
    [flopsText(totals.flops), "of work"],
    [bytesText(totals.traffic_bytes), "of traffic"],
    [link(rank.rank, "action", totals.fullest_action, bytesText(totals.arena_bytes)), "of arena"],
    [bytesText(totals.input_bytes + totals.output_bytes), "in and out"],
    [bytesText(totals.constant_bytes), "of constants"],
    [totals.groups, `groups, of ${counted(totals.launches, "launch", "launches")}`],
    totals.sent_messages > 0 && [bytesText(totals.sent_bytes), `in ${counted(totals.sent_messages, "message")}`],
  ];
  return html("section", { id: "figures", class: "wide figures" },
    figures.filter(Boolean).map(([value, text]) => html("div", { class: "muted" }, html("b", {}, value), text)));
}

const cards = [
  figuresCard, partsCard, rooflineCard, arenaCard, groupsCard, temporariesCard, placementCard,
  linesCard, kernelsCard, lastingCard, messagesCard, checkpointCard, ranksCard,
];
const costliest = shownRanks.reduce((a, b) => (b.cost > a.cost ? b : a));
let rankShown = null;

async function follow() {
  const { hash } = location;
  const address = new URLSearchParams(hash.slice(1));
  const totals = shownRanks.find(({ rank }) => String(rank) === address.get("rank")) ?? costliest;
  const rank = await loadRank(totals.rank);
  const kind = Object.keys(detailViews).find((name) => address.has(name));
  const view = kind && (await detailViews[kind](rank, address.get(kind)));
  if (location.hash !== hash) return;

  if (rank !== rankShown) {
    rankShown = rank;
    rankChoice.value = rank.rank;
    main.replaceChildren(...cards.map((make) => make(rank)).filter(Boolean));
  }
  details.hidden = !kind;
  details.replaceChildren();
  filled(details, {}, [
    html("a", { class: "close", href: addressOf(rank.rank, "show", "rank") }, "Close"),
    view || note(`Rank ${rank.rank} has no such ${kind}.`),
  ]);
  details.scrollTop = 0;
  if (kind === "search" && document.activeElement !== search) search.value = address.get(kind);
  markChosen();
  document.body.dataset.shows = hash;
}

function searchOrShow(rank) {
  return search.value.trim() ? addressOf(rank, "search", search.value) : addressOf(rank, "show", "rank");
}

document.title = `${job.title} – dagplan`;
document.getElementById("title").textContent = job.title;
document.getElementById("subtitle").textContent =
  `${counted(job.ranks.length, "rank")} and ${counted(job.kernels.length, "distinct kernel")} for ${job.target}`;
filled(rankChoice, {}, shownRanks.map(({ rank }) => html("option", { value: rank }, `rank ${rank}`)));
rankChoice.hidden = shownRanks.length < 2;
rankChoice.onchange = () => (location.hash = searchOrShow(rankChoice.value));
// Typing replaces the last search in the history, so that one search is one entry.
search.oninput = () => location[location.hash.includes("&search=") ? "replace" : "assign"](searchOrShow(rankChoice.value));
onkeydown = ({ key }) => key === "Escape" && (location.hash = addressOf(rankChoice.value, "show", "rank"));
onhashchange = follow;
await follow();
