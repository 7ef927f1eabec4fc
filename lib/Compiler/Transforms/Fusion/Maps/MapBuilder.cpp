// Converts between maps of the IR and the expressions of a builder, and
// replaces and erases nodes.

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

using namespace mlir;

namespace dagplan::fusion {

MapBuilder::MapBuilder(ArrayRef<int64_t> shape) : extents(shape) {
  for (auto [axis, extent] : llvm::enumerate(shape))
    setAxisRange(int64_t(axis), {0, std::max<int64_t>(extent - 1, 0)});
}

Indices MapBuilder::indices() {
  Indices result;
  for (size_t axis = 0; axis < extents.size(); ++axis)
    result.push_back(index(int64_t(axis)));
  return result;
}

Indices MapBuilder::broadcast(ArrayRef<InstrId> indices,
                              ArrayRef<int64_t> arrayShape) {
  Indices result(indices.take_back(arrayShape.size()));
  for (auto [index, extent] : llvm::zip_equal(result, arrayShape))
    if (extent == 1)
      index = integer(0);
  return result;
}

bool MapBuilder::isInBounds(ArrayRef<InstrId> indices,
                            ArrayRef<int64_t> arrayShape) const {
  for (auto [index, extent] : llvm::zip_equal(indices, arrayShape))
    if (rangeOf(index).lo < 0 || rangeOf(index).hi >= extent)
      return false;
  return true;
}

InstrId MapBuilder::read(Value array, ArrayRef<InstrId> indices,
                         scalar::Range range) {
  assert(indices.size() == dag::shapeOf(array).size() && "one index per axis");
  DType dtype = dag::dtypeOf(array);
  if (dag::sizeOf(array) == 0)
    return integer(0, dtype);
  auto [entry, isNew] = numbers.try_emplace(array, arrays.size());
  if (isNew) {
    arrays.push_back(array);
    if (!range.isWhole())
      setOperandRange(entry->second, range);
  }
  return make(Opcode::At, dtype, indices, entry->second);
}

std::optional<InstrId> MapBuilder::translateRead(dag::MapOp map,
                                                 const Instr &instr,
                                                 ArrayRef<InstrId> indices,
                                                 Reader reader) {
  if (!scalar::isRead(instr))
    return std::nullopt;
  Value array = map->getOperand(instr.imm);
  Indices at = instr.op == Opcode::At ? Indices(ArrayRef(instr.args))
                                      : broadcast(indices, dag::shapeOf(array));
  return reader ? reader(array, at) : read(array, at);
}

InstrId MapBuilder::instantiate(dag::MapOp map, ArrayRef<InstrId> indices,
                                Reader reader) {
  auto translate = [&](const Instr &instr) -> std::optional<InstrId> {
    if (instr.op == Opcode::Index)
      return indices[instr.imm];
    return translateRead(map, instr, indices, reader);
  };
  const Expr &expr = exprOf(map);
  return import(expr, translate)[expr.results.front()];
}

MapBody MapBuilder::body(ArrayRef<InstrId> results) const {
  MapBody body{finish(results), {}};
  llvm::SmallDenseMap<int64_t, int64_t> renumbered;
  for (Instr &instr : body.expr.instrs) {
    if (instr.op != Opcode::At)
      continue;
    auto [entry, isNew] = renumbered.try_emplace(instr.imm, renumbered.size());
    if (isNew)
      body.operands.push_back(arrays[instr.imm]);
    instr.imm = entry->second;
  }
  return body;
}

MapBody MapBuilder::mapBody(InstrId result) const {
  MapBody full = body(result);
  std::vector<Instr> &instrs = full.expr.instrs;
  auto onlyBroadcasts = [&](const Instr &read) {
    ArrayRef<int64_t> shape = dag::shapeOf(full.operands[read.imm]);
    auto axis = static_cast<int64_t>(extents.size() - shape.size());
    if (axis < 0)
      return false;
    for (auto [arg, extent] : llvm::zip_equal(read.args, shape)) {
      const Instr &index = instrs[arg];
      if (extent == 1 ? index.op != Opcode::Const || index.imm != 0
                      : index.op != Opcode::Index || index.imm != axis ||
                            extent != extents[axis])
        return false;
      ++axis;
    }
    return true;
  };

  // Turning a read into an Operand can leave its indices unused, so they are
  // dropped.
  SmallVector<bool, 32> isUsed(instrs.size());
  isUsed.back() = true;
  for (size_t id = instrs.size(); id-- > 0;) {
    Instr &instr = instrs[id];
    if (instr.op == Opcode::At && onlyBroadcasts(instr))
      instr = Instr{Opcode::Operand, instr.type, {}, instr.imm};
    if (isUsed[id])
      for (InstrId arg : instr.args)
        isUsed[arg] = true;
  }
  SmallVector<InstrId, 32> renamed(instrs.size());
  InstrId count = 0;
  for (InstrId id = 0; id < instrs.size(); ++id) {
    if (!isUsed[id])
      continue;
    for (InstrId &arg : instrs[id].args)
      arg = renamed[arg];
    if (count != id)
      instrs[count] = std::move(instrs[id]);
    renamed[id] = count++;
  }
  instrs.resize(count);
  full.expr.results = {count - 1};
  return full;
}

dag::MapOp MapBuilder::create(OpBuilder &builder, Location location,
                              InstrId result) const {
  MapBody body = mapBody(result);
  MLIRContext *context = builder.getContext();
  auto type = RankedTensorType::get(
      extents, dag::elementType(context, body.expr.root().type));
  return dag::MapOp::create(builder, location, type, body.operands,
                            dag::ExprAttr::get(context, body.expr));
}

void MapBuilder::assignTo(dag::MapOp map, InstrId result) const {
  assert(dag::shapeOf(map) == shape() && "the map keeps its shape");
  MapBody body = mapBody(result);
  if (!llvm::equal(body.operands, map.getInputs()))
    map->setOperands(body.operands);
  if (body.expr != exprOf(map))
    map.setExprAttr(dag::ExprAttr::get(map.getContext(), body.expr));
}

void replaceNode(RewriterBase &rewriter, Operation *op, Value replacement) {
  Operation *definition = replacement.getDefiningOp();
  if (StringAttr spec = dag::placementMark.of(op)) {
    // A different node must keep its own placement, even if it asks for none,
    // so the placed value is a copy.
    if (!dag::isSameNode(definition->getLoc(), op->getLoc()) ||
        dag::placementMark.of(definition)) {
      MapBuilder copy(dag::shapeOf(replacement));
      rewriter.setInsertionPoint(op);
      replacement = copy.create(rewriter, op->getLoc(),
                                copy.read(replacement, copy.indices()));
      definition = replacement.getDefiningOp();
    }
    dag::placementMark.set(definition, spec);
  }
  if (isMaterialized(op) && !isMaterialized(definition))
    dag::materializedMark.set(definition, dag::materializedMark.of(op));
  assert(op->getResult(0).getType() == replacement.getType());
  rewriter.replaceOp(op, replacement);
}

void eraseDeadNodes(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isDeadNode(&op))
      op.erase();
}

} // namespace dagplan::fusion
