// Cuts very long expressions into several maps, because the time to compile a
// kernel grows faster than its length.

#include "dagplan/Compiler/Transforms/Fusion/Joins.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_SPLITMAPS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// A map with more than `maxInstrs` instructions is cut into maps of about
/// `pieceInstrs`.
constexpr size_t maxInstrs = 1024;
constexpr size_t pieceInstrs = 256;

LogicalResult splitLongMap(dag::MapOp map, PatternRewriter &rewriter) {
  if (exprOf(map).instrs.size() <= maxInstrs || wideJoinAxis(map))
    return failure();
  MapBuilder scalars(dag::shapeOf(map));
  Expr expr = scalars.finish(scalars.instantiate(map, scalars.indices()));
  SmallVector<InstrId> ids;
  // This counts the instructions under each one since the last cut. An
  // instruction counts for its first user only.
  SmallVector<size_t> sizes;
  for (Instr instr : expr.instrs) {
    size_t size = 1;
    for (InstrId &arg : instr.args) {
      size += std::exchange(sizes[arg], 0);
      arg = ids[arg];
    }
    InstrId id = scalars.make(std::move(instr));
    bool isRoot = ids.size() + 1 == expr.instrs.size();
    if (size >= pieceInstrs && !isRoot &&
        scalars.loopsOf(id) < dag::levelBit(0)) {
      id = scalars.read(scalars.create(rewriter, map.getLoc(), id),
                        scalars.indices(), scalars.rangeOf(id));
      size = 1;
    }
    ids.push_back(id);
    sizes.push_back(size);
  }
  scalars.assignTo(rewriter, map, ids.back());
  return success();
}

struct SplitMapsPass : impl::SplitMapsBase<SplitMapsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(splitLongMap);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace
} // namespace dagplan::fusion
