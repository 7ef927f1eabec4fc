// Finds the point in a row group after which each temporary that it reads may
// be overwritten.

#include "BufferReuse.h"

#include "dagplan/Compiler/Scalar/Scopes.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns, for each array that `body` reads, the first result that may be
/// stored over it. A kernel stores an element's results in order, each after
/// the loads that it needs. A reduction may compute some elements twice, so
/// none of its results may overwrite what it reads.
DenseMap<Value, size_t> firstToOverwrite(const MapBody &body,
                                         const Reads &reads) {
  const Expr &expr = body.expr;
  std::vector<size_t> lastNeed(expr.instrs.size());
  for (auto [position, id] : llvm::enumerate(expr.results))
    lastNeed[id] = position;
  for (size_t id = expr.instrs.size(); id-- > 0;)
    for (InstrId arg : expr.instrs[id].args)
      lastNeed[arg] = std::max(lastNeed[arg], lastNeed[id]);
  bool isReduction = scalar::hasReduction(expr);
  DenseMap<Value, size_t> first;
  for (const Read &read : reads.all)
    first[read.array] = std::max(
        first.lookup(read.array),
        read.isElementwise && !isReduction ? lastNeed[read.id] : SIZE_MAX);
  return first;
}

} // namespace

void BufferReuse::beginStage(const Stage &stage, const MapBody &body,
                             const Reads &reads) {
  SmallVector<Value> lastRead;
  for (dag::MapOp map : stage.maps)
    for (Value input : map.getInputs()) {
      Operation *producer = input.getDefiningOp();
      std::optional<int64_t> axis = dag::rowAxisMark.valueOf(producer);
      if (!axis || isMaterialized(producer) ||
          dag::groupOf(producer) == group || buffers.bundleOf(input))
        continue;
      auto [entry, isNew] = readsLeft.try_emplace(input);
      if (isNew)
        entry->second = countLastReads(input, *axis);
      if (--entry->second == 0)
        lastRead.push_back(input);
    }
  if (lastRead.empty())
    return;
  DenseMap<Value, size_t> first = firstToOverwrite(body, reads);
  for (Value input : lastRead)
    pending.emplace(first.lookup(input), input);
}

void BufferReuse::reuseFor(const Stage &stage, size_t position, bool isTiled) {
  releaseUpTo(position);
  Value result = stage.results[position];
  Operation *map = result.getDefiningOp();
  int64_t axis = rowAxisOf(map);
  SmallVector<Value> &free = available[{result.getType(), axis, isTiled}];
  if (free.empty() || isMaterialized(map) ||
      !llvm::all_of(result.getUsers(), llvm::IsaPred<dag::MapOp>))
    return;
  if (isTiled)
    buffers.setTiled(result, axis, free.pop_back_val());
  else
    buffers.setDense(result, free.pop_back_val());
}

/// Returns the number of uses in this group, if no use comes later and each
/// reads only its own row. Otherwise returns 0, which never counts down to 0.
int64_t BufferReuse::countLastReads(Value input, int64_t axis) const {
  int64_t count = 0;
  for (Operation *user : input.getUsers()) {
    dag::GroupOp own = dag::groupOf(user);
    if (own && own->isBeforeInBlock(group))
      continue;
    if (own != group)
      return 0;
    for (const Read &read : Reads(cast<dag::MapOp>(user)).all)
      if (read.array == input && read.followsRows(rowAxisOf(user)) != axis)
        return 0;
    ++count;
  }
  return count;
}

void BufferReuse::releaseUpTo(size_t position) {
  while (!pending.empty() && pending.begin()->first <= position) {
    Value input = pending.extract(pending.begin()).mapped();
    int64_t axis = rowAxisOf(input.getDefiningOp());
    Value tiled = buffers.tiled(input, axis);
    available[{input.getType(), axis, tiled != nullptr}].push_back(
        tiled ? tiled : buffers.dense(input));
  }
}

} // namespace dagplan::conversion
