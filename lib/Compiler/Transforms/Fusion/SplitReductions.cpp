// Cuts a long reduction with few results into blocks, so that threads can share
// it.

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_SPLITREDUCTIONS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// Whether the reduction reads arrays in which each of its terms is a row of
/// the map's shape, and otherwise only values that all results share.
bool sumsDownColumns(dag::MapOp map) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  Reads reads(map);
  auto isOfRows = [&](const Read &read) {
    return read.isInReduction() &&
           dag::shapeOf(read.array).drop_front() == shape &&
           read.axes.front().loops == dag::levelBit(0);
  };
  return llvm::any_of(reads.all, isOfRows) &&
         llvm::all_of(reads.all, [&](const Read &read) {
           return isOfRows(read) || read.loops() % dag::levelBit(0) == 0;
         });
}

/// Whether the results run along a middle axis of a large operand, as the means
/// of a grid's planes do. Each result then takes a short piece of every layer.
bool sumsAroundResults(dag::MapOp map, const codegen::Caches &caches) {
  dag::LoopSet outer = dag::levelBit(0);
  return llvm::any_of(Reads(map).all, [&](const Read &read) {
    return read.axes.size() > 2 && read.axes.front().loops == outer &&
           read.axes.back().loops > outer &&
           (read.loops() & (outer - 1)) != 0 &&
           dag::sizeOf(read.array) > 16 * caches.residentElements();
  });
}

/// Returns as many blocks as are each worth a CPU thread's task, unless the map
/// has enough results to share out as it is.
int64_t blocksForCpu(dag::MapOp map, int64_t extent,
                     const codegen::Machine &machine) {
  constexpr int64_t maxResults = 64, maxPartials = 1 << 22;
  constexpr double maxBlocks = 1024;
  if (dag::sizeOf(map) > maxResults && sumsAroundResults(map, machine.caches)) {
    // The hardware can prefetch along each of a few layers.
    constexpr int64_t layersPerBlock = 4;
    extent = std::min(extent / layersPerBlock, maxPartials / dag::sizeOf(map));
  } else if (dag::sizeOf(map) > maxResults) {
    // A sum down the columns goes over its rows once for every few vectors of
    // results. In blocks of rows that stay in the cache, it reads memory in
    // order. Each long row is a stream of its own, of which the hardware
    // follows only a few.
    constexpr int64_t maxColumns = 16384, longRow = 512;
    int64_t minRows = dag::sizeOf(map) >= longRow ? 16 : 64;
    if (dag::sizeOf(map) > maxColumns || !sumsDownColumns(map))
      return 1;
    extent = std::min(extent / minRows, maxPartials / dag::sizeOf(map));
  }
  double cost = scalar::Scopes(exprOf(map)).cost() * double(dag::sizeOf(map));
  return std::min(extent, static_cast<int64_t>(std::min(
                              cost / machine.costs.minTask, maxBlocks)));
}

/// Returns as many blocks as fill a GPU, while each still gives all threads of
/// a warp a few iterations.
int64_t blocksForGpu(dag::MapOp map, int64_t extent, int64_t enoughSums) {
  constexpr int64_t minBlock = 512;
  return std::min(extent / minBlock,
                  enoughSums / std::max<int64_t>(dag::sizeOf(map), 1));
}

LogicalResult splitReduction(dag::MapOp map, PatternRewriter &rewriter,
                             const codegen::Machine &machine) {
  const Expr &expr = exprOf(map);
  const Instr &root = expr.root();
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  if (root.op != Opcode::Reduce || !scalar::mayReorder(root) ||
      shape.size() == dag::maxAxes)
    return failure();
  int64_t extent = scalar::constantExtent(expr, root.args[0]).value_or(0);
  int64_t blocks = machine.gpu
                       ? blocksForGpu(map, extent, machine.gpu->enoughThreads)
                       : blocksForCpu(map, extent, machine);
  if (blocks < 4)
    return failure();
  int64_t block = llvm::divideCeilSigned(extent, blocks);
  blocks = llvm::divideCeilSigned(extent, block);

  Shape partialShape{blocks};
  partialShape.append(shape.begin(), shape.end());
  MapBuilder partial(partialShape);
  Indices indices = partial.indices();
  InstrId whole = partial.instantiate(map, ArrayRef(indices).drop_front());
  Instr reduce = partial[whole];
  if (reduce.op != Opcode::Reduce)
    return failure();
  Instr var = partial[reduce.args[0]];
  InstrId lo = partial.scaleAdd(indices[0], block, var.args[0]);
  // The bound is computed in this order because `lo + block` may overflow.
  InstrId hi = partial.binaryWith(
      Opcode::Add,
      partial.binary(Opcode::Min, lo,
                     partial.binaryWith(Opcode::Sub, var.args[1], block)),
      block);
  InstrId blockVar = partial.var(var.imm, lo, hi);
  Value partials = partial.create(
      rewriter, map.getLoc(),
      partial.reduce(
          Opcode(reduce.imm), blockVar,
          partial.substitute(reduce.args[1], reduce.args[0], blockVar)));

  MapBuilder total(shape);
  Indices at{total.var(0, total.integer(0), total.integer(blocks))};
  at.append(total.indices());
  total.assignTo(
      rewriter, map,
      total.reduce(Opcode(reduce.imm), at[0], total.read(partials, at)));
  return success();
}

struct SplitReduction : OpRewritePattern<dag::MapOp> {
  SplitReduction(MLIRContext *context, const codegen::Machine &machine)
      : OpRewritePattern(context), machine(machine) {}

  LogicalResult matchAndRewrite(dag::MapOp map,
                                PatternRewriter &rewriter) const override {
    if (failed(splitReduction(map, rewriter, machine)))
      return failure();
    // A GPU gets so many blocks that one warp would be slow to add them up, so
    // their sum is split as well.
    if (machine.gpu)
      std::ignore = splitReduction(map, rewriter, machine);
    return success();
  }

  const codegen::Machine &machine;
};

struct SplitReductionsPass : impl::SplitReductionsBase<SplitReductionsPass> {
  using Base::Base;

  void runOnOperation() override {
    codegen::Machine machine = givenMachine.value_or(
        forGpu ? codegen::typicalGpu() : codegen::typicalCpu());
    RewritePatternSet patterns(&getContext());
    patterns.add<SplitReduction>(&getContext(), machine);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }

  std::optional<codegen::Machine> givenMachine;
};

} // namespace

std::unique_ptr<Pass> createSplitReductions(const codegen::Machine &machine) {
  auto pass = std::make_unique<SplitReductionsPass>(
      SplitReductionsOptions{machine.gpu.has_value()});
  pass->givenMachine = machine;
  return pass;
}

} // namespace dagplan::fusion
