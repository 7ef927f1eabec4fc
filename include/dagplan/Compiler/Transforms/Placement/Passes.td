// The passes that divide a rank's memory and work among its GPUs.

#ifndef DAGPLAN_PLACEMENT_PASSES_TD
#define DAGPLAN_PLACEMENT_PASSES_TD

include "dagplan/Dialect/Dag/GraphPass.td"

def ResolvePlacements : GraphPass<"dagplan-resolve-placements"> {
  let summary = "Checks the nodes' placements, and marks those nodes as stored";
  let description = [{
    Runs on the graph as written. With several devices, each `dag.placement`
    must suit the grid, and its node gets `dag.stored`. With one device, a
    placement need only have an entry for each axis, and is then dropped.
  }];
  let options = [
    ListOption<"devices", "devices", "int64_t", "The grid of one rank's GPUs">
  ];
}

def Place : Pass<"dagplan-place", "::dagplan::plan::RankOp"> {
  let summary = "Chooses a device for each page and for each tile";
  let description = [{
    Consumes the buffers' `asked` specs, and chooses the other specs so that the
    launches move few bytes between devices. It sets `devices` on the rank,
    `placement` on each buffer and `shares` on each group.

    Each group must consist of one launch. Unless that is of an external kernel,
    it needs the attributes `rows`, `tile_rows` and `follows`.
  }];
  let options = [
    ListOption<"devices", "devices", "int64_t", "The grid of one rank's GPUs">,
    Option<"pageBytes", "page-bytes", "int64_t", "2 << 20", "The size of a page">
  ];
}

#endif
