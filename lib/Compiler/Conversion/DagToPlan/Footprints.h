// Records which elements of an output each tile writes, so that the runtime can
// check them while they are in the cache.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/Plan.h"

namespace dagplan::conversion {

/// Does nothing unless `launch` writes an output that is large enough to gain.
inline void recordFootprint(plan::LaunchOp launch,
                            const format::Footprint &footprint) {
  constexpr int64_t minBytes = 64 << 10;
  if (llvm::none_of(launch.getWrites(), [](mlir::Value buffer) {
        DType dtype = dag::dtypeOf(buffer);
        return buffer.getDefiningOp<plan::ResultOp>() && isInexact(dtype) &&
               dag::sizeOf(buffer) * itemSize(dtype) >= minBytes;
      }))
    return;
  auto [blocks, stride, segments, segment] = footprint;
  launch.setFootprintAttr(plan::FootprintAttr::get(launch.getContext(), blocks,
                                                   stride, segments, segment));
}

} // namespace dagplan::conversion
