// Rewrites the ops that move data as maps, and makes the reads of all maps
// safe.

#include "Maps/LayerAssignments.h"
#include "Maps/SafeReads.h"
#include "Maps/Scans.h"
#include "Maps/Scatter.h"
#include "Maps/StackViews.h"
#include "Maps/StateUpdates.h"
#include "dagplan/Compiler/Transforms/Fusion/Grids.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/WrapIndex.h"
#include "dagplan/Dialect/Dag/Inference.h"

#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_LOWERTOMAPS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

InstrId readAs(MapBuilder &scalars, DType dtype, Value array,
               ArrayRef<InstrId> indices) {
  return scalars.cast(scalars.read(array, indices), dtype);
}

// Each `lower` returns the element of the op's result at the indices of
// `scalars`. It creates any checks with `builder`.

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::RollOp op) {
  Indices indices = scalars.indices();
  InstrId &index = indices[op.getAxis()];
  index = scalars.binaryWith(
      Opcode::Mod,
      scalars.binaryWith(Opcode::Sub, index, int64_t(op.getShift())),
      scalars.shape()[op.getAxis()]);
  return scalars.read(op.getInput(), indices);
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::TransposeOp op) {
  Indices indices(op.getAxes().size());
  for (auto [axis, index] : llvm::zip_equal(op.getAxes(), scalars.indices()))
    indices[axis] = index;
  return scalars.read(op.getInput(), indices);
}

/// Each shortest run of axes with equal products is converted by itself, so
/// that an axis which the reshape leaves alone keeps its plain index.
InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::ReshapeOp op) {
  Shape from(dag::shapeOf(op.getInput()));
  Shape to(scalars.shape());
  Indices given = scalars.indices();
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
    InstrId position =
        scalars.flatten(ArrayRef(given).slice(first, targetCount),
                        targets.take_front(targetCount));
    indices.append(
        scalars.unflatten(position, sources.take_front(sourceCount)));
    first += targetCount;
  }
  if (op.getFortran())
    std::ranges::reverse(indices);
  return scalars.read(op.getInput(), indices);
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::IndexOp op) {
  rules::AdvancedAxes advanced = rules::advancedAxes(
      dag::typesOf(op->getOperands()), dag::indexEntries(op.getIndex()));
  Indices sliced = scalars.indices();
  auto *first = sliced.begin() + advanced.position;
  Indices gathered(first, first + advanced.shape.size());
  sliced.erase(first, first + advanced.shape.size());

  ArrayRef<int64_t> shape = dag::shapeOf(op.getInput());
  Indices indices;
  size_t slices = 0;
  for (auto [axis, entry] : llvm::enumerate(op.getIndex())) {
    if (std::optional<unsigned> operand = dag::indexOperand(entry)) {
      Value array = op->getOperand(*operand);
      checkIndexArray(builder, op.getLoc(), array, int64_t(axis), shape[axis]);
      InstrId element =
          scalars.read(array, scalars.broadcast(gathered, dag::shapeOf(array)));
      indices.push_back(wrapIndex(scalars, element, shape[axis]));
    } else if (auto slice = dyn_cast<DenseI64ArrayAttr>(entry)) {
      indices.push_back(scalars.scaleAdd(sliced[slices++], slice[2],
                                         scalars.integer(slice[0])));
    } else {
      indices.push_back(scalars.integer(cast<IntegerAttr>(entry).getInt()));
    }
  }
  return scalars.read(op.getInput(), indices);
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::AssignOp op) {
  InstrId old = scalars.read(op.getInput(), scalars.indices());
  InstrId isAssigned = scalars.integer(1, DType::Bool);
  auto require = [&](Opcode relation, InstrId a, InstrId b) {
    isAssigned =
        scalars.binary(Opcode::And, isAssigned, scalars.binary(relation, a, b));
  };
  // The value may have more axes than are selected, all of extent 1.
  ArrayRef<int64_t> valueShape = dag::shapeOf(op.getValue());
  Indices selected(valueShape.size(), scalars.integer(0));
  for (auto [index, entry] :
       llvm::zip_equal(scalars.indices(), dag::indexEntries(op.getIndex()))) {
    if (const auto *position = std::get_if<int64_t>(&entry)) {
      require(Opcode::Eq, index, scalars.integer(*position));
      continue;
    }
    auto [start, count, step] = std::get<rules::Slice>(entry);
    if (count == 0)
      return old;
    // A single position may come with any step, even one too large to negate.
    int64_t stride = count == 1 ? 1 : std::abs(step);
    int64_t lowest = step > 0 ? start : start - (count - 1) * stride;
    InstrId offset = scalars.binaryWith(Opcode::Sub, index, lowest);
    require(Opcode::Le, scalars.integer(lowest), index);
    require(Opcode::Le, index, scalars.integer(lowest + (count - 1) * stride));
    if (stride > 1)
      require(Opcode::Eq, scalars.binaryWith(Opcode::Mod, offset, stride),
              scalars.integer(0));
    InstrId rank = scalars.clamp(
        scalars.binaryWith(Opcode::FloorDiv, offset, stride), count);
    selected.push_back(
        step > 0 ? rank
                 : scalars.scaleAdd(rank, -1, scalars.integer(count - 1)));
  }
  return scalars.select(isAssigned,
                        readAs(scalars, dag::dtypeOf(op), op.getValue(),
                               scalars.broadcast(selected, valueShape)),
                        old);
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::ScatterOp op) {
  return gatherScattered(builder, scalars, op);
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::CumsumOp op) {
  return cumulativeSum(builder, op.getLoc(), scalars, op.getInput(),
                       int64_t(op.getAxis()), dag::dtypeOf(op));
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::ArgminOp op) {
  return positionOfExtremum(builder, op.getLoc(), scalars, op.getInput(),
                            int64_t(op.getAxis()), Opcode::Min);
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::ArgmaxOp op) {
  return positionOfExtremum(builder, op.getLoc(), scalars, op.getInput(),
                            int64_t(op.getAxis()), Opcode::Max);
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::StackOp op) {
  Indices indices = scalars.indices();
  InstrId which = indices[op.getAxis()];
  indices.erase(indices.begin() + op.getAxis());
  InstrId result = 0;
  for (auto [k, input] : llvm::enumerate(op.getInputs())) {
    InstrId value = readAs(scalars, dag::dtypeOf(op), input, indices);
    result =
        k == 0
            ? value
            : scalars.select(scalars.binaryWith(Opcode::Lt, which, int64_t(k)),
                             result, value);
  }
  return result;
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::ConcatenateOp op) {
  Indices indices = scalars.indices();
  InstrId position = indices[op.getAxis()];
  InstrId result = 0;
  int64_t start = 0;
  for (Value input : op.getInputs()) {
    int64_t extent = dag::shapeOf(input)[op.getAxis()];
    if (extent == 0)
      continue;
    indices[op.getAxis()] =
        scalars.clamp(scalars.binaryWith(Opcode::Sub, position, start), extent);
    InstrId value = readAs(scalars, dag::dtypeOf(op), input, indices);
    result =
        start == 0
            ? value
            : scalars.select(scalars.binaryWith(Opcode::Lt, position, start),
                             result, value);
    start += extent;
  }
  return result;
}

void checkRowStarts(OpBuilder &builder, dag::CsrMatmulOp op) {
  Value starts = op.getRowStarts();
  int64_t count = dag::sizeOf(starts);
  int64_t entries = dag::sizeOf(op.getValues());
  MapBuilder scalars(dag::shapeOf(starts));
  auto startOf = [&](InstrId row) {
    return readAs(scalars, DType::Int64, starts, scalars.clamp(row, count));
  };
  InstrId row = scalars.index(0);
  InstrId falls = scalars.binary(
      Opcode::Lt, startOf(scalars.binaryWith(Opcode::Add, row, 1)),
      startOf(row));
  InstrId endsDiffer = scalars.binary(
      Opcode::Or,
      scalars.binaryWith(Opcode::Ne, startOf(scalars.integer(0)), 0),
      scalars.binaryWith(Opcode::Ne, startOf(scalars.integer(count)), entries));
  addCheck(builder, op.getLoc(), scalars,
           scalars.binary(Opcode::Or, falls, endsDiffer),
           "the row starts must rise from 0 to the number of values, " +
               Twine(entries));
}

InstrId lower(OpBuilder &builder, MapBuilder &scalars, dag::CsrMatmulOp op) {
  int64_t columns = dag::shapeOf(op.getX()).front();
  checkRowStarts(builder, op);
  checkIndexArray(builder, op.getLoc(), op.getColumns(), 0, columns);
  Indices indices = scalars.indices();
  auto startOf = [&](InstrId row) {
    return scalars.clamp(readAs(scalars, DType::Int64, op.getRowStarts(), row),
                         dag::sizeOf(op.getValues()) + 1);
  };
  InstrId lo = startOf(indices[0]);
  InstrId entry = scalars.var(
      0, lo, startOf(scalars.binaryWith(Opcode::Add, indices[0], 1)));
  indices[0] =
      wrapIndex(scalars, scalars.read(op.getColumns(), entry), columns);
  DType dtype = dag::dtypeOf(op);
  bool isLogical = dtype == DType::Bool;
  InstrId value = readAs(scalars, dtype, op.getValues(), entry);
  return scalars.reduce(
      isLogical ? Opcode::Or : Opcode::Add, entry,
      scalars.binary(isLogical ? Opcode::And : Opcode::Mul, value,
                     readAs(scalars, dtype, op.getX(), indices)));
}

template <typename Op>
LogicalResult replaceWithMap(Op op, PatternRewriter &rewriter) {
  MapBuilder scalars(dag::shapeOf(op));
  InstrId result = dag::sizeOf(op) == 0 ? scalars.integer(0, dag::dtypeOf(op))
                                        : lower(rewriter, scalars, op);
  replaceNode(rewriter, op, scalars.create(rewriter, op.getLoc(), result));
  return success();
}

/// A running total in single precision would lose too many digits, and a very
/// short sum gains more from being fused.
LogicalResult lowerUnlessSerial(dag::CumsumOp op, PatternRewriter &rewriter) {
  if (dag::sizeOf(op) > 0 && dag::shapeOf(op)[op.getAxis()] > maxShortScan &&
      realType(dag::dtypeOf(op)) != DType::Float32)
    return failure();
  return replaceWithMap(op, rewriter);
}

/// With fast math, two computations of a node can differ in their last bits,
/// and the search for an extremum would then miss it. So it must search in
/// memory.
void storeSearchedArrays(Block &block) {
  for (Operation &op : block) {
    if (!isa<dag::ArgminOp, dag::ArgmaxOp>(op))
      continue;
    Operation *array = op.getOperand(0).getDefiningOp();
    if (isInexact(dag::dtypeOf(op.getOperand(0))) && !isMaterialized(array))
      dag::materializedMark.set(
          array, Builder(&op).getStrArrayAttr({"searched for an extremum"}));
  }
}

/// Converts an operand to this dtype, and gives it a new axis of extent 1 if
/// one is named. Returns whether it changed.
bool convertOperand(PatternRewriter &rewriter, OpOperand &operand, DType dtype,
                    std::optional<int64_t> newAxis = std::nullopt) {
  if (dag::dtypeOf(operand.get()) == dtype && !newAxis)
    return false;
  Shape shape(dag::shapeOf(operand.get()));
  if (newAxis)
    shape.insert(shape.begin() + *newAxis, 1);
  MapBuilder scalars(shape);
  Indices indices = scalars.indices();
  if (newAxis)
    indices.erase(indices.begin() + *newAxis);
  Value converted =
      scalars.create(rewriter, operand.getOwner()->getLoc(),
                     readAs(scalars, dtype, operand.get(), indices));
  rewriter.modifyOpInPlace(operand.getOwner(), [&] { operand.set(converted); });
  return true;
}

struct LowerScatter : OpRewritePattern<dag::ScatterOp> {
  LowerScatter(MLIRContext *context, bool forCpu)
      : OpRewritePattern(context), forCpu(forCpu) {}

  LogicalResult matchAndRewrite(dag::ScatterOp op,
                                PatternRewriter &rewriter) const override {
    // The indices are checked even if the result is empty, since no index is
    // valid for an array without rows.
    int64_t rows = dag::shapeOf(op).front();
    checkIndexArray(rewriter, op.getLoc(), op.getIndices(), 0, rows);
    if (!forCpu || rows < 2 || dag::sizeOf(op.getValues()) == 0)
      return replaceWithMap(op, rewriter);
    if (Value known = knownIndices(rewriter, op)) {
      op.getIndicesMutable().set(known);
      return replaceWithMap(op, rewriter);
    }
    convertOperand(rewriter, op.getValuesMutable(), dag::dtypeOf(op));
    if (op.getCombine() == "add" && isInexact(dag::dtypeOf(op)))
      replaceNode(rewriter, op, addThroughTotals(rewriter, op));
    return success();
  }

  bool forCpu;
};

/// Joins runs of neighbouring parts by maps, where updates would each write a
/// few elements into every row of the result.
SmallVector<Value> joinThinParts(OpBuilder &builder, Operation *join,
                                 int64_t axis) {
  constexpr int64_t minRows = 32, maxThinWidth = 32;
  ArrayRef<int64_t> shape = dag::shapeOf(join->getResult(0));
  if (llvm::product_of(shape.take_front(axis)) < minRows)
    return join->getOperands();
  int64_t inner = llvm::product_of(shape.drop_front(axis + 1));
  SmallVector<Value> pieces;
  SmallVector<Value> run;
  Shape joined(shape);
  joined[axis] = 0;
  auto endRun = [&] {
    if (run.size() > 1) {
      MapBuilder scalars(joined);
      run = {scalars.create(builder, join->getLoc(),
                            concatenation(scalars, run, axis))};
    }
    pieces.append(std::exchange(run, {}));
    joined[axis] = 0;
  };
  for (Value part : join->getOperands()) {
    int64_t extent = dag::shapeOf(part)[axis];
    if (extent == 0)
      continue;
    bool isThin = extent * inner <= maxThinWidth;
    if (!isThin || (joined[axis] + extent) * inner > maxJoinWidth)
      endRun();
    run.push_back(part);
    joined[axis] += extent;
    if (!isThin)
      endRun();
  }
  endRun();
  return pieces;
}

Value joinByUpdates(OpBuilder &builder, Operation *join, ArrayRef<Value> parts,
                    int64_t axis) {
  auto filled = [&](ArrayRef<int64_t> shape, int64_t value, DType dtype) {
    MapBuilder scalars(shape);
    return scalars.create(builder, join->getLoc(),
                          scalars.integer(value, dtype));
  };
  Value result = join->getResult(0);
  Value joined = filled(dag::shapeOf(result), 0, dag::dtypeOf(result));
  int64_t start = 0;
  for (Value part : parts) {
    joined =
        dag::UpdateOp::create(builder, join->getLoc(), result.getType(), joined,
                              part, filled({}, start, DType::Int64), axis);
    start += dag::shapeOf(part)[axis];
  }
  return joined;
}

/// Whether the join numbers the fields of a grid along its first axis. A CPU
/// then branches to the right part, since a whole line comes from one.
bool joinsFieldsOfGrid(Operation *join, int64_t axis) {
  ArrayRef<int64_t> shape = dag::shapeOf(join->getResult(0));
  return axis == 0 && shape[0] < minGridExtent &&
         planeAxisOf(shape.drop_front()) && shape.back() >= minGridExtent;
}

/// A join of a few parts is one map. A larger one is a chain of updates, or
/// a wide join if its parts are thin.
template <typename Op>
struct LowerJoin : OpRewritePattern<Op> {
  LowerJoin(MLIRContext *context, bool forCpu)
      : OpRewritePattern<Op>(context), forCpu(forCpu) {}

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    if (op->getNumOperands() <= maxNarrowJoin || dag::sizeOf(op) == 0)
      return replaceWithMap(op, rewriter);
    auto axis = static_cast<int64_t>(op.getAxis());
    for (OpOperand &operand : op->getOpOperands())
      convertOperand(rewriter, operand, dag::dtypeOf(op),
                     isa<dag::StackOp>(*op) ? std::optional(axis)
                                            : std::nullopt);
    SmallVector<Value> parts = joinThinParts(rewriter, op, axis);
    if (forCpu && joinsFieldsOfGrid(op, axis)) {
      llvm::erase_if(parts, [](Value part) { return dag::sizeOf(part) == 0; });
      MapBuilder scalars(dag::shapeOf(op));
      parts = {scalars.create(rewriter, op.getLoc(),
                              concatenation(scalars, parts, axis))};
    }
    replaceNode(rewriter, op,
                parts.size() == 1 ? parts[0]
                                  : joinByUpdates(rewriter, op, parts, axis));
    return success();
  }

  bool forCpu;
};

LogicalResult convertRows(dag::UpdateOp op, PatternRewriter &rewriter) {
  return success(
      convertOperand(rewriter, op.getRowsMutable(), dag::dtypeOf(op)));
}

struct ConvertKernelOperands : OpRewritePattern<dag::ExternOp> {
  ConvertKernelOperands(MLIRContext *context, SymbolTableCollection &symbols)
      : OpRewritePattern(context), symbols(symbols) {}

  LogicalResult matchAndRewrite(dag::ExternOp op,
                                PatternRewriter &rewriter) const override {
    auto kernel = symbols.lookupSymbolIn<dag::KernelOp>(
        op->getParentOfType<ModuleOp>(), op.getKernelAttr());
    bool hasChanged = false;
    for (auto [operand, param] :
         llvm::zip_equal(op->getOpOperands(), kernel.getOperandParams()))
      hasChanged |= convertOperand(
          rewriter, operand,
          *dag::dtypeOfElement(param.getArrayType().getElementType()));
    return success(hasChanged);
  }

  SymbolTableCollection &symbols;
};

struct LowerToMapsPass : impl::LowerToMapsBase<LowerToMapsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (fastMath)
      storeSearchedArrays(*getOperation().getBody());
    assignToStatesInPlace(getOperation());
    if (forCpu)
      stackAssignedLayers(*getOperation().getBody());
    foldViewsOfStacks(*getOperation().getBody());
    SymbolTableCollection symbols;
    RewritePatternSet patterns(&getContext());
    patterns.add(guardMap);
    patterns.add(replaceWithMap<dag::RollOp>);
    patterns.add(replaceWithMap<dag::TransposeOp>);
    patterns.add(replaceWithMap<dag::ReshapeOp>);
    patterns.add(replaceWithMap<dag::IndexOp>);
    patterns.add(replaceWithMap<dag::AssignOp>);
    patterns.add(forCpu ? lowerUnlessSerial : replaceWithMap<dag::CumsumOp>);
    patterns.add(replaceWithMap<dag::ArgminOp>);
    patterns.add(replaceWithMap<dag::ArgmaxOp>);
    patterns.add(replaceWithMap<dag::CsrMatmulOp>);
    patterns.add<LowerScatter, LowerJoin<dag::StackOp>,
                 LowerJoin<dag::ConcatenateOp>>(&getContext(), forCpu);
    patterns.add(convertRows);
    patterns.add<ConvertKernelOperands>(&getContext(), symbols);
    // One walk is enough, and a greedy driver would guard the new maps again.
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace
} // namespace dagplan::fusion
