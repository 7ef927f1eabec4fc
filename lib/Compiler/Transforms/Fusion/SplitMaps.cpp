#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_SPLITMAPS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

constexpr size_t maxInstrs = 1024;
constexpr size_t pieceInstrs = 256;

void split(dag::MapOp map) {
  MapBuilder draft(dag::shapeOf(map));
  Expr expr = draft.finish(draft.instantiate(map, draft.indices()));
  OpBuilder builder(map);
  SmallVector<InstrId> ids;
  // Since the last cut. An instruction counts for its first user only.
  SmallVector<size_t> sizes;
  for (Instr instr : expr.instrs) {
    size_t size = 1;
    for (InstrId &arg : instr.args) {
      size += std::exchange(sizes[arg], 0);
      arg = ids[arg];
    }
    InstrId id = draft.make(std::move(instr));
    bool isRoot = ids.size() + 1 == expr.instrs.size();
    if (size >= pieceInstrs && !isRoot &&
        draft.loopsOf(id) < dag::levelBit(0)) {
      id = draft.read(draft.create(builder, map.getLoc(), id), draft.indices(),
                      draft.rangeOf(id));
      size = 1;
    }
    ids.push_back(id);
    sizes.push_back(size);
  }
  draft.assignTo(map, ids.back());
}

struct SplitMapsPass : impl::SplitMapsBase<SplitMapsPass> {
  void runOnOperation() override {
    for (auto map : getOperation().getOps<dag::MapOp>())
      if (exprOf(map).instrs.size() > maxInstrs)
        split(map);
  }
};

} // namespace
} // namespace dagplan::fusion
