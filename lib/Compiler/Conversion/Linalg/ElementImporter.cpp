// Turns the indexing of linalg and tensor ops into reads at computed indices.

#include "ElementImporter.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::upstream {
namespace {

using Element = FailureOr<InstrId>;

// NOLINTNEXTLINE(misc-no-recursion): as deep as MLIR's parser went.
InstrId importAffine(MapBuilder &scalars, AffineExpr expr,
                     ArrayRef<InstrId> at) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return scalars.integer(constant.getValue());
  if (auto dimension = dyn_cast<AffineDimExpr>(expr))
    return at[dimension.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  InstrId a = importAffine(scalars, binary.getLHS(), at);
  InstrId b = importAffine(scalars, binary.getRHS(), at);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return scalars.add(a, b);
  case AffineExprKind::Mul:
    return scalars.binary(Opcode::Mul, a, b);
  case AffineExprKind::Mod:
    return scalars.binary(Opcode::Mod, a, b);
  case AffineExprKind::FloorDiv:
    return scalars.binary(Opcode::FloorDiv, a, b);
  default:
    return scalars.binary(
        Opcode::FloorDiv,
        scalars.binaryWith(Opcode::Add, scalars.add(a, b), -1), b);
  }
}

class ElementImporter {
public:
  ElementImporter(MapBuilder &scalars, const DenseMap<Value, Value> &arrays,
                  OpResult result)
      : scalars(scalars), arrays(arrays), result(result),
        at(scalars.indices()) {}

  Element run() {
    return llvm::TypeSwitch<Operation *, Element>(result.getOwner())
        .Case<linalg::LinalgOp, tensor::EmptyOp, tensor::ExtractSliceOp,
              tensor::InsertSliceOp, tensor::ConcatOp, tensor::FromElementsOp,
              tensor::PadOp>([&](auto op) { return element(op); })
        .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp,
              tensor::CastOp, tensor::SplatOp>([&](Operation *op) {
          Value source = op->getOperand(0);
          return read(source,
                      scalars.unflatten(scalars.flatten(at, scalars.shape()),
                                        shapeOf(source)));
        })
        .Default([&](Operation *op) { return scalar(op); });
  }

private:
  ArrayRef<int64_t> shapeOf(Value value) const {
    return dag::shapeOf(arrays.at(value));
  }
  InstrId read(Value value, ArrayRef<InstrId> indices) {
    return scalars.read(arrays.at(value), indices);
  }
  /// Returns a value that the body defines, or else reads the current element
  /// of a tensor from outside it.
  InstrId lookup(Value value) {
    auto found = locals.find(value);
    if (found != locals.end())
      return found->second;
    return read(value, shapeOf(value).empty() ? Indices() : at);
  }
  static InFlightDiagnostic refuse(Operation *op) {
    return op->emitOpError("has no form in the dag dialect");
  }

  Element scalar(Operation *op) {
    if (auto index = dyn_cast<linalg::IndexOp>(op))
      return loops[index.getDim()];
    auto extract = dyn_cast<tensor::ExtractOp>(op);
    if (extract && !arrays.contains(extract.getTensor()))
      return refuse(op);
    Indices args;
    for (Value operand : op->getOperands().drop_front(extract ? 1 : 0))
      args.push_back(lookup(operand));
    if (extract)
      return read(extract.getTensor(), args);
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op);
        apply && apply.getMap().getNumSymbols() == 0)
      return importAffine(scalars, apply.getMap().getResult(0), args);
    std::optional<InstrId> value = importOperation(scalars, op, args);
    return value ? Element(*value) : refuse(op);
  }

  /// Imports the ops of `body` that `yielded` needs. They may use only the
  /// block arguments that are in `locals`.
  Element evaluate(Block &body, Value yielded, Operation *owner) {
    DenseSet<Value> needed{yielded};
    for (Operation &op : llvm::reverse(body))
      if (op.getNumResults() > 0 && llvm::any_of(op.getResults(), [&](Value v) {
            return needed.contains(v);
          }))
        needed.insert_range(op.getOperands());
    for (Value argument : body.getArguments())
      if (needed.contains(argument) && !locals.contains(argument))
        return refuse(owner) << ": a term depends on a running result";
    for (Operation &op : body.without_terminator()) {
      if (op.getNumResults() != 1 || op.getNumRegions() > 0 ||
          isa<ShapedType>(op.getResult(0).getType()))
        return refuse(&op);
      if (!needed.contains(op.getResult(0)))
        continue;
      Element value = scalar(&op);
      if (failed(value))
        return failure();
      locals[op.getResult(0)] = *value;
    }
    return lookup(yielded);
  }

  Element element(linalg::LinalgOp op) {
    OpOperand *init = op.getDpsInitOperand(result.getResultNumber());
    AffineMap written = op.getMatchingIndexingMap(init);
    SmallVector<int64_t> extents = op.getStaticLoopRanges();
    if (!written.isProjectedPermutation() ||
        written.getNumResults() != op.getNumParallelLoops() ||
        op.getNumReductionLoops() > dag::maxReductionLevels)
      return refuse(op) << ": each parallel loop must index its result once";
    Indices vars;
    for (auto [loop, extent] : llvm::enumerate(extents)) {
      std::optional<unsigned> axis =
          written.getResultPosition(getAffineDimExpr(loop, op.getContext()));
      if (!axis)
        vars.push_back(scalars.var(std::ssize(vars), scalars.integer(0),
                                   scalars.integer(extent)));
      loops.push_back(axis ? at[*axis] : vars.back());
    }
    Block &body = *op.getBlock();
    for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
      if (vars.empty() || op.isDpsInput(operand))
        locals[op.getMatchingBlockArgument(operand)] = read(
            operand->get(),
            llvm::map_to_vector(op.getMatchingIndexingMap(operand).getResults(),
                                [&](AffineExpr index) {
                                  return importAffine(scalars, index, loops);
                                }));
    Value yielded = body.getTerminator()->getOperand(result.getResultNumber());
    if (vars.empty())
      return evaluate(body, yielded, op);

    Operation *step = yielded.getDefiningOp();
    Value running = op.getMatchingBlockArgument(init);
    if (!step || !isCombiner(step) ||
        !llvm::is_contained(step->getOperands(), running))
      return refuse(op) << ": a reduction must be a sum, product, minimum, "
                           "maximum, and, or or";
    Element total =
        evaluate(body, step->getOperand(step->getOperand(0) == running), op);
    if (failed(total))
      return failure();
    return importReduction(scalars, step, vars, *total, read(init->get(), at));
  }

  Element element(tensor::EmptyOp) {
    return scalars.integer(0, *dtypeOfUpstream(result.getType()));
  }

  Element element(tensor::FromElementsOp op) {
    InstrId position = scalars.flatten(at, scalars.shape());
    InstrId value = scalars.integer(0, *dtypeOfUpstream(op.getType()));
    for (auto [k, entry] : llvm::enumerate(op.getElements()))
      value =
          scalars.select(scalars.binaryWith(Opcode::Eq, position, int64_t(k)),
                         lookup(entry), value);
    return value;
  }

  InstrId offsetOf(OpFoldResult offset) {
    std::optional<int64_t> constant = getConstantIntValue(offset);
    return constant ? scalars.integer(*constant) : lookup(cast<Value>(offset));
  }

  Element element(tensor::ExtractSliceOp op) {
    Indices indices;
    const InstrId *next = at.begin();
    llvm::SmallBitVector dropped = op.getDroppedDims();
    for (auto [axis, offset, stride] :
         llvm::enumerate(op.getMixedOffsets(), op.getMixedStrides())) {
      InstrId own = dropped[axis] ? scalars.integer(0) : *next++;
      InstrId scaled = scalars.binary(Opcode::Mul, own, offsetOf(stride));
      indices.push_back(scalars.add(scaled, offsetOf(offset)));
    }
    return read(op.getSource(), indices);
  }

  /// Selects `inner` at the positions `first + stride * k`, and `outer`
  /// elsewhere.
  InstrId overlay(Value inner, ArrayRef<int64_t> sizes,
                  ArrayRef<InstrId> firsts, ArrayRef<int64_t> strides,
                  InstrId outer) {
    InstrId isInside = scalars.integer(1, DType::Bool);
    Indices indices;
    for (auto [own, size, first, stride] :
         llvm::zip_equal(at, sizes, firsts, strides)) {
      InstrId distance = scalars.binary(Opcode::Sub, own, first);
      indices.push_back(scalars.clamp(
          scalars.binaryWith(Opcode::FloorDiv, distance, stride), size));
      isInside = scalars.binary(
          Opcode::And, isInside,
          scalars.binary(
              Opcode::Eq, distance,
              scalars.binaryWith(Opcode::Mul, indices.back(), stride)));
    }
    if (llvm::is_contained(sizes, 0))
      return outer;
    if (sizes != shapeOf(inner))
      indices = Indices(ArrayRef<InstrId>(
          scalars.unflatten(scalars.flatten(indices, sizes), shapeOf(inner))));
    return scalars.select(isInside, read(inner, indices), outer);
  }

  Indices offsetsOf(ArrayRef<OpFoldResult> offsets) {
    return llvm::map_to_vector<4>(offsets,
                                  [&](OpFoldResult o) { return offsetOf(o); });
  }

  Element element(tensor::InsertSliceOp op) {
    if (!llvm::all_of(op.getStaticStrides(), [](int64_t s) { return s > 0; }))
      return refuse(op) << ": its strides must be positive constants";
    Indices firsts = offsetsOf(op.getMixedOffsets());
    return overlay(op.getSource(), op.getStaticSizes(), firsts,
                   op.getStaticStrides(), read(op.getDest(), at));
  }

  Element element(tensor::PadOp op) {
    Block &body = op.getRegion().front();
    for (auto [argument, index] : llvm::zip_equal(body.getArguments(), at))
      locals[argument] = index;
    Element padding = evaluate(body, body.getTerminator()->getOperand(0), op);
    if (failed(padding))
      return failure();
    return overlay(op.getSource(), shapeOf(op.getSource()),
                   offsetsOf(op.getMixedLowPad()), Shape(at.size(), 1),
                   *padding);
  }

  Element element(tensor::ConcatOp op) {
    InstrId value = scalars.integer(0, *dtypeOfUpstream(op.getType()));
    Indices firsts(at.size(), scalars.integer(0));
    for (Value input : op.getInputs()) {
      value =
          overlay(input, shapeOf(input), firsts, Shape(at.size(), 1), value);
      firsts[op.getDim()] = scalars.binaryWith(Opcode::Add, firsts[op.getDim()],
                                               shapeOf(input)[op.getDim()]);
    }
    return value;
  }

  MapBuilder &scalars;
  const DenseMap<Value, Value> &arrays;
  OpResult result;
  Indices at, loops;
  DenseMap<Value, InstrId> locals;
};

} // namespace

FailureOr<InstrId> importElement(MapBuilder &scalars, OpResult result,
                                 const DenseMap<Value, Value> &arrays) {
  return ElementImporter(scalars, arrays, result).run();
}

} // namespace dagplan::upstream
