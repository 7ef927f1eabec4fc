#include "Maps/SafeReads.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Dialect/Dag/Indexing.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_LOWERTOMAPS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// A map computes every branch for every element, so wider joins are updates.
constexpr size_t maxJoinedByMap = 8;

InstrId readAs(MapBuilder &draft, DType dtype, Value array,
               ArrayRef<InstrId> indices) {
  return draft.cast(draft.read(array, indices), dtype);
}

InstrId lower(MapBuilder &draft, dag::RollOp op) {
  Indices indices = draft.indices();
  InstrId &index = indices[op.getAxis()];
  index = draft.binaryWith(
      Opcode::Mod, draft.binaryWith(Opcode::Sub, index, int64_t(op.getShift())),
      draft.shape()[op.getAxis()]);
  return draft.read(op.getInput(), indices);
}

InstrId lower(MapBuilder &draft, dag::TransposeOp op) {
  Indices indices(op.getAxes().size());
  for (auto [axis, index] : llvm::zip_equal(op.getAxes(), draft.indices()))
    indices[axis] = index;
  return draft.read(op.getInput(), indices);
}

/// Each shortest run of axes with equal products is converted by itself, so
/// that an axis which the reshape leaves alone keeps its plain index.
InstrId lower(MapBuilder &draft, dag::ReshapeOp op) {
  Shape from(dag::shapeOf(op.getInput()));
  Shape to(draft.shape());
  Indices given = draft.indices();
  if (op.getFortran()) {
    std::ranges::reverse(from);
    std::ranges::reverse(to);
    std::ranges::reverse(given);
  }
  Indices indices;
  for (size_t first = 0; indices.size() < from.size();) {
    ArrayRef<int64_t> sources = ArrayRef(from).drop_front(indices.size());
    ArrayRef<int64_t> targets = ArrayRef(to).drop_front(first);
    size_t sourceCount = 1;
    size_t targetCount = 0;
    for (int64_t have = 1, want = sources[0]; have != want;)
      if (have < want)
        have *= targets[targetCount++];
      else
        want *= sources[sourceCount++];
    InstrId position = draft.flatten(ArrayRef(given).slice(first, targetCount),
                                     targets.take_front(targetCount));
    indices.append(draft.unflatten(position, sources.take_front(sourceCount)));
    first += targetCount;
  }
  if (op.getFortran())
    std::ranges::reverse(indices);
  return draft.read(op.getInput(), indices);
}

InstrId lower(MapBuilder &draft, dag::IndexOp op) {
  dag::AdvancedAxes advanced = dag::advancedAxes(op);
  Indices sliced = draft.indices();
  auto *first = sliced.begin() + advanced.position;
  Indices gathered(first, first + advanced.shape.size());
  sliced.erase(first, first + advanced.shape.size());

  ArrayRef<int64_t> shape = dag::shapeOf(op.getInput());
  Indices indices;
  size_t slices = 0;
  for (auto [axis, entry] : llvm::enumerate(op.getIndex())) {
    if (std::optional<unsigned> operand = dag::indexOperand(entry)) {
      Value array = op->getOperand(*operand);
      checkIndexArray(op, array, int64_t(axis), shape[axis]);
      InstrId element =
          draft.read(array, draft.broadcast(gathered, dag::shapeOf(array)));
      indices.push_back(wrapIndex(draft, element, shape[axis]));
    } else if (auto slice = dyn_cast<DenseI64ArrayAttr>(entry)) {
      indices.push_back(
          draft.scaleAdd(sliced[slices++], slice[2], draft.integer(slice[0])));
    } else {
      indices.push_back(draft.integer(cast<IntegerAttr>(entry).getInt()));
    }
  }
  return draft.read(op.getInput(), indices);
}

InstrId lower(MapBuilder &draft, dag::StackOp op) {
  Indices indices = draft.indices();
  InstrId which = indices[op.getAxis()];
  indices.erase(indices.begin() + op.getAxis());
  InstrId result = 0;
  for (auto [k, input] : llvm::enumerate(op.getInputs())) {
    InstrId value = readAs(draft, dag::dtypeOf(op), input, indices);
    result = k == 0
                 ? value
                 : draft.select(draft.binaryWith(Opcode::Lt, which, int64_t(k)),
                                result, value);
  }
  return result;
}

InstrId lower(MapBuilder &draft, dag::ConcatenateOp op) {
  Indices indices = draft.indices();
  InstrId position = indices[op.getAxis()];
  InstrId result = 0;
  int64_t start = 0;
  for (Value input : op.getInputs()) {
    int64_t extent = dag::shapeOf(input)[op.getAxis()];
    if (extent == 0)
      continue;
    indices[op.getAxis()] =
        draft.clamp(draft.binaryWith(Opcode::Sub, position, start), extent);
    InstrId value = readAs(draft, dag::dtypeOf(op), input, indices);
    result = start == 0
                 ? value
                 : draft.select(draft.binaryWith(Opcode::Lt, position, start),
                                result, value);
    start += extent;
  }
  return result;
}

void checkRowStarts(dag::CsrMatmulOp op) {
  Value starts = op.getRowStarts();
  int64_t count = dag::sizeOf(starts);
  int64_t entries = dag::sizeOf(op.getValues());
  MapBuilder draft(dag::shapeOf(starts));
  auto startOf = [&](InstrId row) {
    return readAs(draft, DType::Int64, starts, draft.clamp(row, count));
  };
  InstrId row = draft.index(0);
  InstrId falls = draft.binary(
      Opcode::Lt, startOf(draft.binaryWith(Opcode::Add, row, 1)), startOf(row));
  InstrId endsDiffer = draft.binary(
      Opcode::Or, draft.binaryWith(Opcode::Ne, startOf(draft.integer(0)), 0),
      draft.binaryWith(Opcode::Ne, startOf(draft.integer(count)), entries));
  addCheck(op, draft, draft.binary(Opcode::Or, falls, endsDiffer),
           "the row starts must rise from 0 to the number of values, " +
               Twine(entries));
}

InstrId lower(MapBuilder &draft, dag::CsrMatmulOp op) {
  int64_t columns = dag::shapeOf(op.getX()).front();
  checkRowStarts(op);
  checkIndexArray(op, op.getColumns(), 0, columns);
  Indices indices = draft.indices();
  auto startOf = [&](InstrId row) {
    return draft.clamp(readAs(draft, DType::Int64, op.getRowStarts(), row),
                       dag::sizeOf(op.getValues()) + 1);
  };
  InstrId lo = startOf(indices[0]);
  InstrId entry =
      draft.var(0, lo, startOf(draft.binaryWith(Opcode::Add, indices[0], 1)));
  indices[0] = wrapIndex(draft, draft.read(op.getColumns(), entry), columns);
  DType dtype = dag::dtypeOf(op);
  bool isLogical = dtype == DType::Bool;
  InstrId value = readAs(draft, dtype, op.getValues(), entry);
  return draft.reduce(isLogical ? Opcode::Or : Opcode::Add, entry,
                      draft.binary(isLogical ? Opcode::And : Opcode::Mul, value,
                                   readAs(draft, dtype, op.getX(), indices)));
}

template <typename Op>
void replaceWithMap(Op op) {
  MapBuilder draft(dag::shapeOf(op));
  InstrId result = dag::sizeOf(op) == 0 ? draft.integer(0, dag::dtypeOf(op))
                                        : lower(draft, op);
  OpBuilder builder(op);
  replaceNode(op, draft.create(builder, op.getLoc(), result));
}

/// Gives an operand this dtype, and a new axis of extent 1 if one is named.
void convertOperand(OpOperand &operand, DType dtype,
                    std::optional<int64_t> newAxis = std::nullopt) {
  if (dag::dtypeOf(operand.get()) == dtype && !newAxis)
    return;
  Shape shape(dag::shapeOf(operand.get()));
  if (newAxis)
    shape.insert(shape.begin() + *newAxis, 1);
  MapBuilder draft(shape);
  Indices indices = draft.indices();
  if (newAxis)
    indices.erase(indices.begin() + *newAxis);
  OpBuilder builder(operand.getOwner());
  operand.set(draft.create(builder, operand.getOwner()->getLoc(),
                           readAs(draft, dtype, operand.get(), indices)));
}

template <typename Op>
void lowerJoin(Op op) {
  if (op->getNumOperands() <= maxJoinedByMap || dag::sizeOf(op) == 0)
    return replaceWithMap(op);
  auto axis = static_cast<int64_t>(op.getAxis());
  for (OpOperand &operand : op->getOpOperands())
    convertOperand(operand, dag::dtypeOf(op),
                   isa<dag::StackOp>(*op) ? std::optional(axis) : std::nullopt);
  OpBuilder builder(op);
  auto filled = [&](ArrayRef<int64_t> shape, int64_t value, DType dtype) {
    MapBuilder draft(shape);
    return draft.create(builder, op.getLoc(), draft.integer(value, dtype));
  };
  Value joined = filled(dag::shapeOf(op), 0, dag::dtypeOf(op));
  int64_t start = 0;
  for (Value part : op.getInputs()) {
    joined = dag::UpdateOp::create(builder, op.getLoc(), op.getType(), joined,
                                   part, filled({}, start, DType::Int64), axis);
    start += dag::shapeOf(part)[axis];
  }
  replaceNode(op, joined);
}

struct LowerToMapsPass : impl::LowerToMapsBase<LowerToMapsPass> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    for (Operation &node :
         llvm::make_early_inc_range(*getOperation().getBody()))
      llvm::TypeSwitch<Operation *>(&node)
          .Case([](dag::MapOp op) { guardMap(op); })
          .Case<dag::RollOp, dag::TransposeOp, dag::ReshapeOp, dag::IndexOp,
                dag::CsrMatmulOp>([](auto op) { replaceWithMap(op); })
          .Case<dag::StackOp, dag::ConcatenateOp>(
              [](auto op) { lowerJoin(op); })
          .Case([](dag::UpdateOp op) {
            convertOperand(op.getRowsMutable(), dag::dtypeOf(op));
          })
          .Case([&](dag::ExternOp op) {
            auto kernel = symbols.lookupSymbolIn<dag::KernelOp>(
                getOperation()->getParentOp(), op.getKernelAttr());
            for (auto [operand, param] : llvm::zip_equal(
                     op->getOpOperands(), kernel.getOperandParams()))
              convertOperand(
                  operand,
                  *dag::dtypeOfElement(param.getArrayType().getElementType()));
          });
  }
};

} // namespace
} // namespace dagplan::fusion
