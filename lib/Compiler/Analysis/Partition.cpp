#include "dagplan/Compiler/Analysis/Partition.h"

#include <queue>

using namespace mlir;

namespace dagplan {
namespace {

/// Below this share of the average, the work before a wait is topped up.
constexpr double starvedShare = 1.0 / 8;

int64_t batchOf(Operation *op) { return dag::batchMark.of(op).getInt(); }

/// Whether the op only names what is already in memory.
bool isFree(Operation *op) {
  return op->hasTrait<dag::Given>() || isa<dag::ResultOp, dag::OutputsOp>(op);
}

double estimateWork(Operation *op) {
  if (isFree(op) || isa<dag::MessageOpInterface>(op))
    return 0;
  if (auto map = dyn_cast<dag::MapOp>(op))
    return static_cast<double>(dag::sizeOf(map)) *
           static_cast<double>(map.getExpr().getValue().instrs.size());
  double elements = 0;
  for (Value operand : op->getOperands())
    elements += static_cast<double>(dag::sizeOf(operand));
  return elements;
}

/// Gives each op a slot. Slots are ordered as parts are, but some stay empty.
class Partitioner {
public:
  explicit Partitioner(dag::RankOp rank) {
    for (Operation &op : *rank.getBody()) {
      positions[&op] = ops.size();
      ops.push_back(&op);
    }
    slots.resize(ops.size());
  }

  std::vector<int64_t> asPytato() {
    int64_t first = INT64_MAX, last = 0;
    for (auto [op, slot] : llvm::zip(ops, slots))
      if (isa<dag::MessageOpInterface>(op)) {
        slot = batchOf(op) + (isa<dag::RecvOp>(op) ? 1 : 0);
        first = std::min(first, slot);
        last = std::max(last, slot);
      }
    placeAtFirstUse(first, last, llvm::IsaPred<dag::MessageOpInterface>);
    return numberParts();
  }

  /// A stage ends with the sends of one batch, or with the outputs. Its first
  /// slot has the work that can hide its messages, and its second the rest.
  std::vector<int64_t> forOverlap() {
    SmallVector<int64_t> batches;
    for (Operation *op : ops)
      if (isa<dag::SendOp>(op))
        batches.push_back(batchOf(op));
    llvm::sort(batches);
    batches.erase(llvm::unique(batches), batches.end());
    for (auto [op, slot] : llvm::zip(ops, slots))
      if (isa<dag::SendOp>(op))
        slot = llvm::lower_bound(batches, batchOf(op)) - batches.begin();
    placeAtFirstUse(0, std::ssize(batches), llvm::IsaPred<dag::SendOp>);

    stageWaits.assign(batches.size() + 1, false);
    findFirstFreeStages();
    for (auto [op, slot, firstFree] : llvm::zip(ops, slots, firstFreeStages)) {
      bool hides =
          stageWaits[slot] && firstFree <= slot && !isa<dag::SendOp>(op);
      slot = (2 * slot) + (hides ? 0 : 1);
    }
    feedStarvedWaits();
    return numberParts();
  }

private:
  size_t producerOf(Value value) const {
    return positions.at(value.getDefiningOp());
  }

  /// Puts each op that is not fixed in the lowest slot of its users.
  void placeAtUsers(int64_t last, function_ref<bool(Operation *)> isFixed) {
    for (size_t k = ops.size(); k-- > 0;) {
      if (isFixed(ops[k]))
        continue;
      slots[k] = last;
      for (Operation *user : ops[k]->getUsers())
        slots[k] = std::min(slots[k], slots[positions.at(user)]);
    }
  }

  /// As `placeAtUsers`, except that a check runs as soon as its receives are at
  /// hand, so that no value from a clamped index is sent before it. No slot
  /// below `first` is used, since it would be a part without messages.
  void placeAtFirstUse(int64_t first, int64_t last,
                       function_ref<bool(Operation *)> isFixed) {
    placeAtUsers(last, isFixed);
    if (last == 0 || llvm::none_of(ops, llvm::IsaPred<dag::CheckOp>))
      return;
    std::vector<int64_t> earliest;
    for (auto [op, slot] : llvm::zip(ops, slots)) {
      int64_t ready = isa<dag::RecvOp>(op) ? slot : first;
      for (Value operand : op->getOperands())
        ready = std::max(ready, earliest[producerOf(operand)]);
      earliest.push_back(ready);
      if (isa<dag::CheckOp>(op))
        slot = ready;
    }
    placeAtUsers(last, [&](Operation *op) {
      return isFixed(op) || isa<dag::CheckOp>(op);
    });
  }

  /// While the slots are stages.
  void findFirstFreeStages() {
    for (auto [op, stage] : llvm::zip(ops, slots)) {
      int64_t firstFree = 0;
      if (isa<dag::RecvOp>(op)) {
        stageWaits[stage] = true;
        firstFree = stage + 1;
      }
      for (Value operand : op->getOperands())
        firstFree = std::max(firstFree, firstFreeStages[producerOf(operand)]);
      firstFreeStages.push_back(firstFree);
    }
  }

  /// Work runs in the stage that needs it, which keeps lifetimes short and
  /// fusion whole. Only a wait with next to nothing before it borrows from
  /// later ones.
  void feedStarvedWaits() {
    std::vector<double> slotWork(2 * stageWaits.size());
    std::vector<std::vector<size_t>> freedAt(stageWaits.size() + 1);
    double movable = 0;
    for (auto [k, op] : llvm::enumerate(ops)) {
      slotWork[slots[k]] += estimateWork(op);
      if (2 * firstFreeStages[k] <= slots[k] && !isa<dag::SendOp>(op)) {
        freedAt[firstFreeStages[k]].push_back(k);
        movable += estimateWork(op);
      }
    }
    double average = movable / static_cast<double>(std::max<int64_t>(
                                   llvm::count(stageWaits, true), 1));
    // In order of stage and position, an op comes after its operands.
    using Candidate = std::pair<int64_t, size_t>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>>
        queue;
    for (int64_t stage = 0; stage < std::ssize(stageWaits); ++stage) {
      for (size_t k : freedAt[stage])
        queue.emplace(slots[k] / 2, k);
      int64_t slot = 2 * stage;
      if (!stageWaits[stage] || slotWork[slot] >= starvedShare * average)
        continue;
      for (; !queue.empty() && slotWork[slot] < average; queue.pop()) {
        size_t k = queue.top().second;
        if (slots[k] <= slot)
          continue;
        slotWork[slots[k]] -= estimateWork(ops[k]);
        slotWork[slot] += estimateWork(ops[k]);
        slots[k] = slot;
      }
    }
  }

  /// Free ops make no part of their own.
  std::vector<int64_t> numberParts() const {
    SmallVector<int64_t> used;
    for (auto [op, slot] : llvm::zip(ops, slots))
      if (!isFree(op))
        used.push_back(slot);
    llvm::sort(used);
    used.erase(llvm::unique(used), used.end());
    std::vector<int64_t> parts;
    for (auto [op, slot] : llvm::zip(ops, slots)) {
      if (!isFree(op))
        parts.push_back(llvm::lower_bound(used, slot) - used.begin());
      else if (isa<dag::ResultOp>(op))
        parts.push_back(parts[producerOf(op->getOperand(0))]);
      else if (isa<dag::OutputsOp>(op))
        parts.push_back(std::max<int64_t>(std::ssize(used) - 1, 0));
      else
        parts.push_back(0);
    }
    return parts;
  }

  std::vector<Operation *> ops;
  llvm::DenseMap<Operation *, size_t> positions;
  std::vector<int64_t> slots;
  /// For each stage, whether it is the first to need some receive.
  std::vector<bool> stageWaits;
  /// For each op, the first stage that starts with all its receives at hand.
  std::vector<int64_t> firstFreeStages;
};

} // namespace

std::vector<int64_t> partition(dag::RankOp rank, PartitionMode mode) {
  Partitioner partitioner(rank);
  return mode == PartitionMode::Pytato ? partitioner.asPytato()
                                       : partitioner.forOverlap();
}

} // namespace dagplan
