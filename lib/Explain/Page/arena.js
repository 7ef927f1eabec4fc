// Draws the arena over a step, and lists the buffers.

function bufferName({ contents }) {
  return nameText(contents[0]) + (contents.length > 1 ? ` +${contents.length - 1}` : "");
}

function drawArena(rank, width, height) {
  const [left, right, top, bottom] = [62, width - 8, 16, height - 34];
  const { arena_bytes: size, fullest_action: fullest, live_bytes: live } = rank.totals;
  const count = rank.actions.length;
  const x = (action) => left + ((right - left) * action) / count;
  const y = (offset) => bottom - ((bottom - top) * offset) / size;

  const starts = rank.actions.filter((action, k) => k === 0 || action.part !== rank.actions[k - 1].part);
  const bands = starts.map(({ number, part }, k) => {
    const bandWidth = x(starts[k + 1]?.number ?? count) - x(number);
    return [
      k % 2 === 1 && svg("rect", { class: "band", x: x(number), y: top, width: bandWidth, height: bottom - top }),
      starts.length > 1 && bandWidth > 16 &&
        label(x(number) + bandWidth / 2, top - 5, "middle", bandWidth > 44 ? `part ${part}` : part),
    ];
  });
  const stride = Math.ceil(count / 10);
  const ticks = Array.from({ length: Math.ceil(count / stride) }, (_, k) => k * stride);
  // Only the largest buffers are drawn, because the rest would be too small to see.
  const drawn = [...rank.temporaries].sort((a, b) => b.bytes - a.bytes).slice(0, 5000);
  return [
    bands,
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      rule(left, y(share * size), right, y(share * size)),
      label(left - 6, y(share * size) + 4, "end", bytesText(Math.round(share * size))),
    ]),
    ticks.map((action) => label(x(action + 0.5), bottom + 14, "middle", action)),
    label((left + right) / 2, height - 3, "middle",
      `actions of one step; at the dashed line ${bytesText(live)} are in use`),
    drawn.map((buffer) =>
      shapeLink(rank.rank, "buffer", buffer.number,
        `${bufferName(buffer)}: ${bytesText(buffer.bytes)}\n${buffer.contents[0].reason}`,
        svg("rect", {
          class: y(0) - y(buffer.bytes) > 2 ? "buffer thick" : "buffer",
          x: x(buffer.uses[0]),
          y: y(buffer.offset + buffer.bytes),
          width: x(buffer.uses.at(-1) + 1) - x(buffer.uses[0]),
          height: y(0) - y(buffer.bytes),
        }))),
    rule(x(fullest + 0.5), top, x(fullest + 0.5), bottom, "fullest"),
  ];
}

function arenaCard(rank) {
  const height = 270;
  return card("arena", "Arena over time", "Each box is a temporary, at its offset, from its first use to its last.",
    rank.totals.arena_bytes > 0
      ? chart(height, (width) => drawArena(rank, width, height))
      : note("This rank has no temporaries."));
}

function bufferTable(rank, buffers, withLives = false) {
  return table(buffers, [
    textColumn("buffer", (buffer) => link(rank.rank, "buffer", buffer.number, bufferName(buffer))),
    numberColumn("bytes", (buffer) => buffer.bytes, bytesText),
    shortColumn("type", (buffer) => shortened(buffer.contents[0].type)),
    withLives
      ? { ...numberColumn("actions", ({ uses }) => uses.at(-1) - uses[0]), cell: ({ uses }) => `${uses[0]}–${uses.at(-1)}` }
      : shortColumn("space", (buffer) => buffer.space),
    textColumn("source", (buffer) => lineLink(rank.rank, buffer.contents[0].line)),
  ], { sortBy: "bytes" });
}

function temporariesCard(rank) {
  return card("temporaries", "Largest temporaries", "Choose one to see why it is stored.",
    bufferTable(rank, rank.temporaries, true));
}

function lastingCard(rank) {
  return card("lasting", "Inputs, outputs and constants", "These last for the whole run.",
    bufferTable(rank, rank.stored.filter((buffer) => buffer.space !== "arena")));
}

