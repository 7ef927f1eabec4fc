// The short passes that complete an allocated rank, so that the IR says all
// that plan.json does.

#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Solvers/Placement/Region.h"

using namespace mlir;

namespace dagplan::memory {
#define GEN_PASS_DEF_COUNTPAGES
#define GEN_PASS_DEF_COUNTTRAFFIC
#define GEN_PASS_DEF_SEPARATESTATES
#include "dagplan/Compiler/Transforms/Memory/Passes.h.inc"

namespace {

struct SeparateStatesPass : impl::SeparateStatesBase<SeparateStatesPass> {
  void runOnOperation() override {
    plan::RankOp rank = getOperation();
    DenseSet<StringAttr> copiedStates, takenOutputs;
    for (auto copy : rank.getOps<plan::StateCopyOp>())
      copiedStates.insert(copy.getStateAttr());
    DenseMap<Attribute, Value> outputs = rank.getOutputs().getBuffersByName();
    OpBuilder builder(rank.getOutputs());
    for (dag::StateAttr state : rank.getStates()) {
      if (copiedStates.contains(state.getName()) ||
          takenOutputs.insert(state.getOutput()).second)
        continue;
      Value output = outputs.at(state.getOutput());
      auto copy = plan::StateCopyOp::create(builder, output.getLoc(),
                                            output.getType(), state.getName());
      copy.setPlacementAttr(
          output.getDefiningOp<plan::BufferOpInterface>().getPlacementAttr());
      plan::CopyOp::create(builder, output.getLoc(), output, copy);
    }
  }
};

struct CountPagesPass : impl::CountPagesBase<CountPagesPass> {
  void runOnOperation() override {
    plan::DevicesAttr devices = getOperation().getDevicesAttr();
    if (!devices)
      return;
    for (auto op : getOperation().getOps<plan::BufferOpInterface>())
      if (std::optional<uint64_t> offset = op.getOffset())
        op.setPlacementAttr(plan::PlacementAttr::get(
            &getContext(), placement::placedAt(op.getPlacementAttr().toRecord(),
                                               static_cast<int64_t>(*offset),
                                               plan::bytesOf(op.getBuffer()),
                                               devices.getPageBytes())));
  }
};

struct CountTrafficPass : impl::CountTrafficBase<CountTrafficPass> {
  void runOnOperation() override {
    for (auto group : getOperation().getOps<plan::GroupOp>()) {
      llvm::SmallDenseSet<Value, 16> counted;
      int64_t bytes = 0;
      group.visitEffects([&](Value buffer, plan::Effect) {
        if (!buffer.getDefiningOp<plan::TileOp>() &&
            counted.insert(buffer).second)
          bytes += plan::bytesOf(buffer);
      });
      auto untouched =
          static_cast<int64_t>(group.getUntouchedBytes().value_or(0));
      group.setTrafficBytes(std::max<int64_t>(bytes - untouched, 0));
    }
  }
};

} // namespace

void addFinishingPasses(OpPassManager &ranks) {
  ranks.addPass(createSeparateStates());
  ranks.addPass(createPackConstants());
  ranks.addPass(createCountPages());
  ranks.addPass(createCountTraffic());
}

bool isFinished(ModuleOp module) {
  return llvm::all_of(module.getOps<plan::RankOp>(), [](plan::RankOp rank) {
    return rank.getConstantBytes().has_value();
  });
}

LogicalResult finishIfNeeded(ModuleOp module) {
  if (isFinished(module))
    return success();
  PassManager passes(module.getContext());
  addFinishingPasses(passes.nest<plan::RankOp>());
  return passes.run(module);
}

} // namespace dagplan::memory
