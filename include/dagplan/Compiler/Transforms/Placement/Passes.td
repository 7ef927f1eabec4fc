#ifndef DAGPLAN_PLACEMENT_PASSES_TD
#define DAGPLAN_PLACEMENT_PASSES_TD

include "mlir/Pass/PassBase.td"

def ResolvePlacements : Pass<"dagplan-resolve-placements", "::mlir::ModuleOp"> {
  let summary = "Checks the nodes' placements, and has those nodes stored";
  let description = [{
    Runs on the graph as written. With several devices, each `dag.placement`
    must suit the grid, and its node gets `dag.stored`. With one, a placement
    need only suit its node's rank, and is dropped.
  }];
  let options = [
    ListOption<"devices", "devices", "int64_t", "The grid of one rank's GPUs">
  ];
}

def Place : Pass<"dagplan-place", "::dagplan::plan::RankOp"> {
  let summary = "Gives each page an owner, and each tile a device";
  let description = [{
    Consumes `plan.asked` on buffers, and chooses the other specs by the bytes
    that the launches would move between devices. It sets `plan.devices` on the
    rank, `plan.placement` on each buffer and `plan.shares` on each group.
    `dagplan-allocate` then reuses pages only for their own device.

    A group has one launch. Unless that is of an external kernel, it has the
    attributes `rows`, `tile_rows` and `follows`: for each buffer, the axis that
    may rise in proportion to the rows, or -1.
  }];
  let options = [
    ListOption<"devices", "devices", "int64_t", "The grid of one rank's GPUs">,
    Option<"pageBytes", "page-bytes", "int64_t", "2 << 20", "The size of a page">
  ];
}

#endif
