// Builds and takes apart fusion groups, and verifies that their tiles are
// independent. The verifier shares no logic with the pass that forms them.

#include "dagplan/Dialect/Dag/Groups.h"

#include "dagplan/Dialect/Dag/Reads.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

constexpr StringLiteral version1GroupNumber = "dag.group";

/// Reports name the first of a value's readers, so the uses keep their order.
void redirectUses(Value from, Value to, function_ref<bool(OpOperand &)> takes) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : from.getUses())
    if (takes(use))
      uses.push_back(&use);
  for (OpOperand *use : llvm::reverse(uses))
    use->set(to);
}

bool hasOpcode(MapOp map, Opcode op) {
  return llvm::any_of(map.getExpr().getValue().instrs,
                      [&](const Instr &instr) { return instr.op == op; });
}

/// The lanes of a vector hold different rows, and must agree on the trip count
/// of every loop.
bool canTileByRows(MapOp map, int64_t axis) {
  ArrayRef<int64_t> shape = shapeOf(map);
  return axis >= 0 && axis < std::ssize(shape) && sizeOf(map) > 0 &&
         sizeOf(map) / shape[axis] <= maxRowElements &&
         (!hasOpcode(map, Opcode::Var) || Reads(map).boundLoops == 0);
}

/// Returns whether the map is tiled by rows, and the extents that are tiled.
std::pair<bool, ArrayRef<int64_t>> tilingOf(MapOp map) {
  std::optional<int64_t> axis = rowAxisMark.valueOf(map);
  return {axis.has_value(), axis ? shapeOf(map).slice(*axis, 1) : shapeOf(map)};
}

bool readsOnlyOwnTile(MapOp map) {
  std::optional<int64_t> axis = rowAxisMark.valueOf(map);
  auto isOutside = [&](Value array) {
    return array.getParentBlock() != map->getBlock();
  };
  auto rowAxisOf = [](Value array) {
    return rowAxisMark.valueOf(array.getDefiningOp());
  };
  // Most maps are elementwise, and can be judged without analyzing their reads.
  bool isIndexed = hasOpcode(map, Opcode::At);
  auto isPlain = [&](Value input) {
    return isOutside(input) || (shapeOf(input) == shapeOf(map) &&
                                rowAxisOf(input) == axis && !isIndexed);
  };
  return llvm::all_of(map.getInputs(), isPlain) ||
         llvm::all_of(Reads(map).all, [&](const Read &read) {
           return isOutside(read.array) ||
                  (axis ? read.followsRows(*axis) == rowAxisOf(read.array)
                        : read.isElementwise);
         });
}

} // namespace

LogicalResult GroupOp::verify() {
  if (!groupedMark.of((*this)->getParentOp()))
    return emitError("the rank of a group must have dag.grouped");
  return success();
}

LogicalResult GroupOp::verifyRegions() {
  auto yield =
      getBody()->empty() ? nullptr : dyn_cast<YieldOp>(getBody()->back());
  if (!yield || !llvm::equal(yield.getValues().getTypes(), getResultTypes()))
    return emitError("a group must end by yielding the types of its results");
  auto first = dyn_cast<MapOp>(getBody()->front());
  if (!first)
    return emitError("a group must start with a map");
  for (Value value : yield.getValues())
    if (value.getParentBlock() != getBody())
      return yield.emitError("a group can yield only its own maps");

  for (Operation &op : getBody()->without_terminator()) {
    auto map = dyn_cast<MapOp>(op);
    if (!map)
      return op.emitError("only a map can be in a group");
    if (std::optional<int64_t> axis = rowAxisMark.valueOf(map);
        axis && !canTileByRows(map, *axis))
      return map.emitError("it cannot be tiled by rows along axis ") << *axis;
    if (tilingOf(map) != tilingOf(first))
      return map.emitError("it is tiled unlike the first map of its group");
    if (!readsOnlyOwnTile(map))
      return map.emitError("it reads other tiles of a map of its own group");
  }
  return success();
}

GroupOp createGroup(ArrayRef<MapOp> maps) {
  assert(!maps.empty() && "a group has at least one map");
  Operation *first = maps.front();
  OpBuilder builder(maps.back()->getNextNode());
  auto *body = new Block();
  for (MapOp map : maps)
    map->moveBefore(body, body->end());

  auto isAfterGroup = [&](OpOperand &use) {
    return use.getOwner()->getBlock() != body;
  };
  SmallVector<Value> yielded;
  for (MapOp map : maps)
    if (llvm::any_of(map->getUses(), isAfterGroup))
      yielded.push_back(map);

  auto group =
      GroupOp::create(builder, first->getLoc(), TypeRange(ValueRange(yielded)));
  group.getRegion().push_back(body);
  if (IntegerAttr part = partMark.of(first))
    partMark.set(group, part);
  for (auto [map, result] : llvm::zip_equal(yielded, group.getResults()))
    redirectUses(map, result, isAfterGroup);
  builder.setInsertionPointToEnd(body);
  YieldOp::create(builder, first->getLoc(), yielded);
  return group;
}

SmallVector<OpOperand *> usesByNodes(Value value) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : value.getUses()) {
    if (!isa<YieldOp>(use.getOwner())) {
      uses.push_back(&use);
      continue;
    }
    Value result = groupOf(use.getOwner()).getResult(use.getOperandNumber());
    llvm::append_range(uses, llvm::make_pointer_range(result.getUses()));
  }
  return uses;
}

void bypassResults(GroupOp group) {
  Operation *yield = group.getBody()->getTerminator();
  for (auto [result, map] :
       llvm::zip_equal(group.getResults(), yield->getOperands()))
    redirectUses(result, map, [](OpOperand &) { return true; });
  yield->erase();
}

void dissolveGroups(RankOp rank) {
  if (!groupedMark.take(rank))
    return;
  for (GroupOp group : llvm::make_early_inc_range(rank.getOps<GroupOp>())) {
    bypassResults(group);
    rank.getBody()->getOperations().splice(group->getIterator(),
                                           group.getBody()->getOperations());
    group.erase();
  }
}

LogicalResult checkUngrouped(Operation *graph,
                             function_ref<LogicalResult(Operation *)> check) {
  if (!groupedMark.of(graph))
    return check(graph);
  OwningOpRef<RankOp> copy = cast<RankOp>(graph).clone();
  dissolveGroups(*copy);
  return check(*copy);
}

void upgradeGroups(RankOp rank) {
  if (groupedMark.of(rank))
    return;
  groupedMark.set(rank, UnitAttr::get(rank.getContext()));
  SmallVector<MapOp> maps;
  for (MapOp map : llvm::to_vector(rank.getOps<MapOp>())) {
    Attribute number = map->removeDiscardableAttr(version1GroupNumber);
    if (!number)
      continue;
    maps.push_back(map);
    auto next = dyn_cast<MapOp>(map->getNextNode());
    if (!next || next->getDiscardableAttr(version1GroupNumber) != number)
      createGroup(std::exchange(maps, {}));
  }
}

} // namespace dagplan::dag
