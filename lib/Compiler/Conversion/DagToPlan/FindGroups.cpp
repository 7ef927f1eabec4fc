#include "Groups.h"

#include "dagplan/Compiler/Transforms/Fusion/Reads.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

std::optional<int64_t> rowAxisOf(Operation *map) {
  return integerAttr(map, rowAxisAttrName);
}

bool has(dag::MapOp map, Opcode op) {
  return llvm::any_of(exprOf(map).instrs,
                      [&](const Instr &instr) { return instr.op == op; });
}

/// The lanes of a vector must agree on the trips of every loop.
bool canTileByRows(dag::MapOp map, int64_t axis) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  return axis >= 0 && axis < std::ssize(shape) && dag::sizeOf(map) > 0 &&
         dag::sizeOf(map) / shape[axis] <= maxRowElements &&
         (!has(map, Opcode::Var) || Reads(map).boundLoops == 0);
}

/// The extents that a group cuts into tiles, and whether those are rows.
std::pair<bool, ArrayRef<int64_t>> tilingOf(dag::MapOp map) {
  std::optional<int64_t> axis = rowAxisOf(map);
  return {axis.has_value(),
          axis ? dag::shapeOf(map).slice(*axis, 1) : dag::shapeOf(map)};
}

bool staysInTile(dag::MapOp map, const DenseSet<Value> &earlierMembers) {
  std::optional<int64_t> axis = rowAxisOf(map);
  bool isIndexed = has(map, Opcode::At);
  auto isPlain = [&](Value input) {
    return !earlierMembers.contains(input) ||
           (dag::shapeOf(input) == dag::shapeOf(map) &&
            rowAxisOf(input.getDefiningOp()) == axis && !isIndexed);
  };
  return llvm::all_of(map.getInputs(), isPlain) ||
         llvm::all_of(Reads(map).all, [&](const Read &read) {
           return !earlierMembers.contains(read.array) ||
                  (axis ? read.followsRows(*axis) ==
                              rowAxisOf(read.array.getDefiningOp())
                        : read.isElementwise);
         });
}

LogicalResult checkGroup(ArrayRef<dag::MapOp> group) {
  DenseSet<Value> members;
  for (dag::MapOp map : group) {
    if (std::optional<int64_t> axis = rowAxisOf(map);
        axis && !canTileByRows(map, *axis))
      return map.emitError("it cannot be tiled by rows along axis ") << *axis;
    if (tilingOf(map) != tilingOf(group.front()))
      return map.emitError("it is tiled unlike the first map of its group");
    if (!staysInTile(map, members))
      return map.emitError("it reads other tiles of a map of its own group");
    members.insert(map);
  }
  return success();
}

LogicalResult checkUngrouped(Operation &op) {
  if (!isa<dag::InputOp, dag::ConstantOp, dag::StepOp, dag::UpdateOp,
           dag::ExternOp, dag::ResultOp, dag::CheckOp, dag::SendOp, dag::RecvOp,
           dag::OutputsOp>(op) ||
      (isa<dag::SendOp>(op) && op.getNumResults() > 0))
    return op.emitOpError("cannot be lowered before dagplan-lower-to-maps, "
                          "dagplan-simplify and dagplan-form-groups have run");
  if (integerAttr(&op, groupAttrName) || rowAxisOf(&op))
    return op.emitError("only a map can be in a group");
  return success();
}

} // namespace

FailureOr<std::vector<Group>> findGroups(dag::RankOp rank) {
  std::vector<Group> groups;
  std::optional<int64_t> last;
  for (Operation &op : *rank.getBody()) {
    auto map = dyn_cast<dag::MapOp>(op);
    std::optional<int64_t> number = integerAttr(&op, groupAttrName);
    if (!map || !number) {
      if (failed(checkUngrouped(op)))
        return failure();
      continue;
    }
    if (number > last)
      groups.emplace_back();
    else if (number < last || groups.back().back() != op.getPrevNode())
      return op.emitError("the maps of a group must be adjacent, and the "
                          "groups in rising order");
    groups.back().push_back(map);
    last = number;
  }
  for (const Group &group : groups)
    if (failed(checkGroup(group)))
      return failure();
  return groups;
}

} // namespace dagplan::conversion
