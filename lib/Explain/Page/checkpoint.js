// Shows what a checkpoint holds, or why the plan cannot be checkpointed.

function stepsText({ min, multiple }) {
  return `at least ${min}${multiple > 1 ? `, in multiples of ${multiple}` : ""}`;
}

function savedText({ contents, axis, length, per_step }) {
  return contents === "prefix" ? `along axis ${axis}: ${length} positions, and ${per_step} more a step` : "all of it";
}

function layoutView(rank, { steps }) {
  const { states, inputs, budget } = rank.checkpoint;
  const named = (role) => shortened(inputs.filter((input) => input.role === role).map(({ name }) => name).join(", "), 400);
  return [
    facts([
      ["size", `at most ${bytesText(sum(states, (state) => state.bytes))} for this rank`],
      ["steps between two", stepsText(steps.before)],
      ["steps left after one", stepsText(steps.after) + (steps.at_end ? ", or none" : "")],
      ["snapshot budget", budget > 0 && bytesText(budget)],
      ["fixed inputs", named("fixed")],
      ["streams", named("stream")],
      ["inputs that may change", named("output_only")],
    ]),
    states.length > 0 && table(states, [
      textColumn("state", (state) => link(rank.rank, "buffer", state.buffer, shortened(state.name))),
      shortColumn("type", (state) => state.type),
      numberColumn("bytes", (state) => state.bytes, bytesText),
      shortColumn("saved", savedText),
      shortColumn("pages of", (state) => state.page_bytes > 0 && bytesText(state.page_bytes)),
    ]),
  ];
}

function checkpointCard(rank) {
  const { layout, reasons = [] } = job.checkpoint ?? {};
  if (layout) return card("checkpoint", "Checkpoints", "This plan can be checkpointed.", layoutView(rank, layout));
  return card("checkpoint", "Checkpoints", "This plan cannot be checkpointed.",
    table(reasons, [
      shortColumn("cause", (reason) => reason.cause),
      textColumn("reason", (reason) => reason.message),
    ]));
}

