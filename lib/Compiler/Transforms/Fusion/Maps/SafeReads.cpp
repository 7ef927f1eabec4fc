#include "SafeReads.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

InstrId isOutside(MapBuilder &draft, InstrId index, int64_t lo, int64_t hi) {
  return draft.binary(Opcode::Or, draft.binaryWith(Opcode::Lt, index, lo),
                      draft.binary(Opcode::Le, draft.integer(hi), index));
}

/// Whether computing an expression meets a fault, given whether each of its
/// instructions is at fault by itself.
InstrId reachesFault(MapBuilder &draft, const Expr &expr,
                     ArrayRef<InstrId> values, SmallVector<InstrId> faults) {
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    InstrId &fault = faults[id];
    auto include = [&](InstrId other) {
      fault = draft.binary(Opcode::Or, fault, other);
    };
    if (instr.op == Opcode::Select) {
      include(faults[instr.args[0]]);
      include(draft.select(values[instr.args[0]], faults[instr.args[1]],
                           faults[instr.args[2]]));
    } else if (instr.op == Opcode::Reduce) {
      include(faults[instr.args[0]]);
      include(draft.reduce(Opcode::Or, values[instr.args[0]],
                           faults[instr.args[1]]));
    } else {
      for (InstrId arg : instr.args)
        include(faults[arg]);
    }
  }
  return faults[expr.results.front()];
}

bool isSignedPower(const Instr &instr) {
  return instr.op == Opcode::Pow && isSigned(instr.type);
}

} // namespace

void addCheck(Operation *op, MapBuilder &draft, InstrId failed,
              const Twine &message) {
  if (draft.constantInteger(failed) == 0 ||
      llvm::is_contained(draft.shape(), 0))
    return;
  OpBuilder builder(op);
  dag::CheckOp::create(builder, op->getLoc(),
                       draft.create(builder, op->getLoc(), failed),
                       builder.getStringAttr(message));
}

void guardMap(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  if (llvm::none_of(expr.instrs, [](const Instr &instr) {
        return instr.op == Opcode::At || isSignedPower(instr);
      }))
    return;
  MapBuilder draft(dag::shapeOf(map));
  SmallVector<InstrId> badIndices;
  SmallVector<InstrId> badPowers;
  auto guard = [&](const Instr &instr) -> std::optional<InstrId> {
    InstrId &badIndex = badIndices.emplace_back(draft.integer(0, DType::Bool));
    badPowers.push_back(isSignedPower(instr)
                            ? draft.binaryWith(Opcode::Lt, instr.args[1], 0)
                            : badIndex);
    if (!scalar::isRead(instr))
      return std::nullopt;
    Value array = map.getInputs()[instr.imm];
    ArrayRef<int64_t> shape = dag::shapeOf(array);
    if (instr.op == Opcode::Operand)
      return draft.read(array, draft.broadcast(draft.indices(), shape));
    Indices indices;
    for (auto [index, extent] : llvm::zip_equal(instr.args, shape)) {
      badIndex = draft.binary(Opcode::Or, badIndex,
                              isOutside(draft, index, 0, extent));
      indices.push_back(draft.clamp(index, extent));
    }
    return draft.read(array, indices);
  };
  auto values = draft.import(expr, guard);
  addCheck(map, draft, reachesFault(draft, expr, values, badIndices),
           "an index of an \"at\" is out of range for its operand");
  addCheck(map, draft, reachesFault(draft, expr, values, badPowers),
           "an integer is raised to a negative power");
  draft.assignTo(map, values[expr.results.front()]);
}

InstrId wrapIndex(MapBuilder &draft, InstrId element, int64_t extent) {
  InstrId index = draft.cast(element, DType::Int64);
  return draft.clamp(draft.select(draft.binaryWith(Opcode::Lt, index, 0),
                                  draft.binaryWith(Opcode::Add, index, extent),
                                  index),
                     extent);
}

void checkIndexArray(Operation *op, Value array, int64_t axis, int64_t extent) {
  MapBuilder draft(dag::shapeOf(array));
  InstrId index = draft.cast(draft.read(array, draft.indices()), DType::Int64);
  // A huge unsigned index turns negative here, and must not wrap.
  int64_t lowest = isUnsigned(dag::dtypeOf(array)) ? 0 : -extent;
  addCheck(op, draft, isOutside(draft, index, lowest, extent),
           "an index is out of range for axis " + Twine(axis) +
               ", whose extent is " + Twine(extent));
}

} // namespace dagplan::fusion
