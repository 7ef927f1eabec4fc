// Goes through the groups of a rank in order, and adds each to the wavefront
// before it for as long as that lowers the estimated time.

#include "Wavefront.h"
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h"

using namespace mlir;

namespace dagplan::conversion {
#define GEN_PASS_DEF_FORMWAVEFRONTS
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h.inc"

namespace {

class WavefrontFormer {
public:
  explicit WavefrontFormer(const Machine &machine) : machine(machine) {}

  void run(dag::RankOp rank) {
    for (Operation &op : *rank.getBody()) {
      auto group = dyn_cast<dag::GroupOp>(op);
      if (!group || (!groups.empty() &&
                     dag::partMark.of(group) != dag::partMark.of(groups[0])))
        finish();
      if (group)
        add(group);
    }
  }

private:
  void add(dag::GroupOp group) {
    dag::wavefrontMark.take(group);
    // A small group can go before the wavefront, if it needs nothing from it.
    bool isSmall = !touches(group, machine.caches.residentElements());
    if (isSmall && !readsWavefront(group))
      return;
    GridStages own = describeGrid(group, machine);
    std::optional<Wavefront> alone = planWavefront(own, machine);
    if (!groups.empty() && !own.empty() && join(group, own, alone))
      return;
    finish();
    if (!alone)
      return;
    groups = {group};
    stages = std::move(own);
    time = alone->traffic;
    pays = alone->strips > 1 && alone->revisitsPlanes;
  }

  bool join(dag::GroupOp group, const GridStages &own,
            const std::optional<Wavefront> &alone) {
    // Each attempt plans all stages again, so this keeps the pass linear.
    constexpr size_t maxStages = 96;
    if (stages.size() + own.size() > maxStages)
      return false;
    GridStages all = stages;
    llvm::append_range(all, own);
    std::optional<Wavefront> both = planWavefront(all, machine);
    if (!both)
      return false;
    double joint = both->traffic + both->extraWork;
    double gain = time + (alone ? alone->traffic : 0) - joint;
    // A group may lose a little if it would otherwise cut the wavefront off
    // from the readers of its temporaries.
    constexpr double slack = 0.02;
    if (gain <= 0 && (-gain > slack * time || !leavesTemporaries(*both)))
      return false;
    groups.push_back(group);
    stages = std::move(all);
    time = joint;
    pays |= gain > 0 && both->bytes >= 2 * double(machine.caches.level2Bytes);
    return true;
  }

  /// Marks the wavefront so far if it pays, and starts an empty one.
  void finish() {
    if (std::exchange(pays, false)) {
      IntegerAttr number = Builder(groups[0]).getI64IntegerAttr(count++);
      for (dag::GroupOp group : groups) {
        dag::wavefrontMark.set(group, number);
        if (group != groups.back())
          group->moveBefore(groups.back());
      }
    }
    groups.clear();
  }

  /// Whether the group computes or reads an array of at least this size.
  static bool touches(dag::GroupOp group, int64_t elements) {
    auto isLarge = [&](Value array) { return dag::sizeOf(array) >= elements; };
    return llvm::any_of(group.getOps<dag::MapOp>(), [&](dag::MapOp map) {
      return isLarge(map) || llvm::any_of(map.getInputs(), isLarge);
    });
  }

  /// Whether `extended` stores a temporary of the wavefront so far.
  bool leavesTemporaries(const Wavefront &extended) const {
    return llvm::any_of(extended.stored, [&](Value result) {
      Operation *map = result.getDefiningOp();
      return !fusion::isMaterialized(map) &&
             llvm::is_contained(groups, dag::groupOf(map));
    });
  }

  bool readsWavefront(dag::GroupOp group) const {
    return llvm::any_of(group.getOps<dag::MapOp>(), [&](dag::MapOp map) {
      return llvm::any_of(map.getInputs(), [&](Value input) {
        return llvm::is_contained(groups, input.getDefiningOp<dag::GroupOp>());
      });
    });
  }

  const Machine &machine;
  int64_t count = 0;
  /// These describe the wavefront so far.
  SmallVector<dag::GroupOp> groups;
  GridStages stages;
  double time = 0;
  bool pays = false;
};

struct FormWavefrontsPass : impl::FormWavefrontsBase<FormWavefrontsPass> {
  void runOnOperation() override {
    WavefrontFormer(machine).run(getOperation());
  }

  Machine machine = codegen::typicalCpu();
};

} // namespace

std::unique_ptr<Pass> createFormWavefronts(const Machine &machine) {
  auto pass = std::make_unique<FormWavefrontsPass>();
  pass->machine = machine;
  return pass;
}

} // namespace dagplan::conversion
