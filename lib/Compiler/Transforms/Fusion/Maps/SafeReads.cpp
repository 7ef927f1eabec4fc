// Clamps indices, and computes the masks of the elements whose indices were out
// of range.

#include "SafeReads.h"

#include "dagplan/Compiler/Scalar/Conditions.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

InstrId isOutside(MapBuilder &scalars, InstrId index, int64_t lo, int64_t hi) {
  return scalars.binary(Opcode::Or, scalars.binaryWith(Opcode::Lt, index, lo),
                        scalars.binary(Opcode::Le, scalars.integer(hi), index));
}

/// Returns whether computing the expression meets a fault, given a flag for
/// each instruction that says whether it is at fault by itself.
InstrId reachesFault(MapBuilder &scalars, const Expr &expr,
                     ArrayRef<InstrId> values, SmallVector<InstrId> faults) {
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    InstrId &fault = faults[id];
    auto include = [&](InstrId other) {
      fault = scalars.binary(Opcode::Or, fault, other);
    };
    if (instr.op == Opcode::Select) {
      include(faults[instr.args[0]]);
      include(scalars.select(values[instr.args[0]], faults[instr.args[1]],
                             faults[instr.args[2]]));
    } else if (instr.op == Opcode::Reduce) {
      include(faults[instr.args[0]]);
      if (InstrId inBody = faults[instr.args[1]];
          !scalar::isNeverTrue(scalars, inBody))
        include(scalars.reduce(Opcode::Or, values[instr.args[0]], inBody));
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

void addCheck(OpBuilder &builder, Location location, MapBuilder &scalars,
              InstrId failed, const Twine &message) {
  if (scalar::isNeverTrue(scalars, failed) ||
      llvm::is_contained(scalars.shape(), 0))
    return;
  dag::CheckOp::create(builder, location,
                       scalars.create(builder, location, failed),
                       builder.getStringAttr(message));
}

LogicalResult guardMap(dag::MapOp map, PatternRewriter &rewriter) {
  const Expr &expr = exprOf(map);
  if (llvm::none_of(expr.instrs, [](const Instr &instr) {
        return instr.op == Opcode::At || isSignedPower(instr);
      }))
    return failure();
  MapBuilder scalars(dag::shapeOf(map));
  SmallVector<InstrId> badIndices;
  SmallVector<InstrId> badPowers;
  auto guard = [&](const Instr &instr) -> std::optional<InstrId> {
    InstrId &badIndex =
        badIndices.emplace_back(scalars.integer(0, DType::Bool));
    badPowers.push_back(isSignedPower(instr)
                            ? scalars.binaryWith(Opcode::Lt, instr.args[1], 0)
                            : badIndex);
    if (!scalar::isRead(instr))
      return std::nullopt;
    Value array = map.getInputs()[instr.imm];
    ArrayRef<int64_t> shape = dag::shapeOf(array);
    if (instr.op == Opcode::Operand)
      return scalars.read(array, scalars.broadcast(scalars.indices(), shape));
    Indices indices;
    for (auto [index, extent] : llvm::zip_equal(instr.args, shape)) {
      badIndex = scalars.binary(Opcode::Or, badIndex,
                                isOutside(scalars, index, 0, extent));
      indices.push_back(scalars.clamp(index, extent));
    }
    return scalars.read(array, indices);
  };
  auto values = scalars.import(expr, guard);
  addCheck(rewriter, map.getLoc(), scalars,
           reachesFault(scalars, expr, values, badIndices),
           "an index of an \"at\" is out of range for its operand");
  addCheck(rewriter, map.getLoc(), scalars,
           reachesFault(scalars, expr, values, badPowers),
           "an integer is raised to a negative power");
  scalars.assignTo(rewriter, map, values[expr.results.front()]);
  return success();
}

void checkIndexArray(OpBuilder &builder, Location location, Value array,
                     int64_t axis, int64_t extent) {
  MapBuilder scalars(dag::shapeOf(array));
  InstrId index =
      scalars.cast(scalars.read(array, scalars.indices()), DType::Int64);
  // A huge unsigned index turns negative here, and must not wrap.
  int64_t lowest = isUnsigned(dag::dtypeOf(array)) ? 0 : -extent;
  addCheck(builder, location, scalars,
           isOutside(scalars, index, lowest, extent),
           "an index is out of range for axis " + Twine(axis) +
               ", whose extent is " + Twine(extent));
}

} // namespace dagplan::fusion
