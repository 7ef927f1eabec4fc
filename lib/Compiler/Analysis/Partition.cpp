// Assigns each op to a part, either as pytato does or so that work hides the
// time that messages travel.

#include "dagplan/Compiler/Analysis/Partition.h"

#include <queue>

using namespace mlir;

namespace dagplan {
namespace {

/// A wait gets work from later rounds if it has less than this fraction of the
/// average amount before it.
constexpr double minHiddenShare = 1.0 / 8;

int64_t batchOf(Operation *op) {
  assert(dag::batchMark.of(op) && "the messages have been matched");
  return dag::batchMark.of(op).getInt();
}

/// Whether the op costs nothing, because it only names what is already in
/// memory.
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

/// Gives each op a slot. Slots are ordered as parts are, and those that are not
/// empty become the parts.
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

  /// The step is divided into rounds, each of which ends with the sends of one
  /// batch, or with the outputs. A round has two slots. The first has the work
  /// that can be done while its receives are under way, and the second has the
  /// rest.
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

    roundWaits.assign(batches.size() + 1, false);
    findFirstFreeRounds();
    for (auto [op, slot, firstFree] : llvm::zip(ops, slots, firstFreeRounds)) {
      bool hides =
          roundWaits[slot] && firstFree <= slot && !isa<dag::SendOp>(op);
      slot = (2 * slot) + (hides ? 0 : 1);
    }
    fillShortOverlaps();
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

  /// Does what `placeAtUsers` does, except that a check runs as soon as its
  /// receives have arrived. A value computed from a clamped index is then never
  /// sent before the check. No slot below `first` is used, since that would
  /// make a part without messages.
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

  /// Fills in `roundWaits` and `firstFreeRounds`. Call it while each slot is
  /// still the number of a round.
  void findFirstFreeRounds() {
    for (auto [op, round] : llvm::zip(ops, slots)) {
      int64_t firstFree = 0;
      if (isa<dag::RecvOp>(op)) {
        roundWaits[round] = true;
        firstFree = round + 1;
      }
      for (Value operand : op->getOperands())
        firstFree = std::max(firstFree, firstFreeRounds[producerOf(operand)]);
      firstFreeRounds.push_back(firstFree);
    }
  }

  /// Work normally runs in the round that needs it, which keeps lifetimes short
  /// and lets it fuse. This moves work up only for a wait that has almost
  /// nothing to overlap with.
  void fillShortOverlaps() {
    std::vector<double> slotWork(2 * roundWaits.size());
    std::vector<std::vector<size_t>> freedAt(roundWaits.size() + 1);
    double movable = 0;
    for (auto [k, op] : llvm::enumerate(ops)) {
      slotWork[slots[k]] += estimateWork(op);
      if (2 * firstFreeRounds[k] <= slots[k] && !isa<dag::SendOp>(op)) {
        freedAt[firstFreeRounds[k]].push_back(k);
        movable += estimateWork(op);
      }
    }
    double average = movable / static_cast<double>(std::max<int64_t>(
                                   llvm::count(roundWaits, true), 1));
    // Candidates are taken by round and then by position, so an op moves after
    // its operands.
    using Candidate = std::pair<int64_t, size_t>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>>
        queue;
    for (int64_t round = 0; round < std::ssize(roundWaits); ++round) {
      for (size_t k : freedAt[round])
        queue.emplace(slots[k] / 2, k);
      int64_t slot = 2 * round;
      if (!roundWaits[round] || slotWork[slot] >= minHiddenShare * average)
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

  /// Drops the empty slots. An op that costs nothing does not get a part of its
  /// own.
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
  /// For each round, whether it is the first to need some receive.
  std::vector<bool> roundWaits;
  /// For each op, the first round at whose start all the receives that it needs
  /// have arrived.
  std::vector<int64_t> firstFreeRounds;
};

} // namespace

std::vector<int64_t> partition(dag::RankOp rank, PartitionMode mode) {
  Partitioner partitioner(rank);
  return mode == PartitionMode::Pytato ? partitioner.asPytato()
                                       : partitioner.forOverlap();
}

} // namespace dagplan
