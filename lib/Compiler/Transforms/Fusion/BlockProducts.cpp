// Packs both factors of a large matrix product into blocks that stay in the
// cache, as a BLAS does.

#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_BLOCKPRODUCTS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// A product with a shorter axis does not repay the packing.
constexpr int64_t minExtent = 64;
/// Each slice of the summed axis adds three maps.
constexpr int64_t maxSlices = 1024;

LogicalResult blockProduct(dag::MapOp map, PatternRewriter &rewriter,
                           const codegen::Machine &machine) {
  const int64_t panelWidth = machine.productBlocks.panelWidth;
  const int64_t maxBundle = machine.productBlocks.maxBundle;
  const int64_t maxSlice = machine.productBlocks.maxSlice;
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  const Instr &root = exprOf(map).root();
  if (shape.size() != 2 || root.op != Opcode::Reduce ||
      Opcode(root.imm) != Opcode::Add)
    return failure();
  int64_t rows = shape[0];
  int64_t columns = shape[1];
  int64_t depth = scalar::constantExtent(exprOf(map), root.args[0]).value_or(0);
  if (std::min({rows, columns, depth}) < minExtent ||
      columns > maxRowElements / 2 || depth > maxSlices * maxSlice ||
      // A small right factor stays in the cache as it is.
      columns * depth <= machine.caches.residentElements())
    return failure();

  MapBuilder whole(shape);
  Instr sum = whole[whole.instantiate(map, whole.indices())];
  if (sum.op != Opcode::Reduce || whole[sum.args[1]].op != Opcode::Mul)
    return failure();
  InstrId var = sum.args[0];
  auto factorOf = [&](int64_t axis) -> std::optional<InstrId> {
    for (InstrId factor : whole[sum.args[1]].args)
      if (whole.loopsOf(factor) == (dag::axisBit(axis) | whole.loopsOf(var)) &&
          !scalar::hasReduction(whole.finish(factor)))
        return factor;
    return std::nullopt;
  };
  std::optional<InstrId> left = factorOf(0);
  std::optional<InstrId> right = factorOf(1);
  if (!left || !right)
    return failure();

  // This copies a slice of a factor into blocks of `width`, and pads the last
  // block.
  auto pack = [&](InstrId factor, int64_t extent, int64_t width,
                  bool isDepthLast, int64_t first, int64_t length) {
    int64_t blocks = llvm::divideCeilSigned(extent, width);
    MapBuilder scalars(isDepthLast ? Shape{blocks, width, length}
                                   : Shape{blocks, length, width});
    InstrId position =
        scalars.clamp(scalars.scaleAdd(scalars.index(0), width,
                                       scalars.index(isDepthLast ? 1 : 2)),
                      extent);
    MapBody body = whole.body(factor);
    auto values = scalars.import(
        body.expr, [&](const Instr &instr) -> std::optional<InstrId> {
          if (instr.op == Opcode::Index)
            return position;
          if (instr.op == Opcode::Var)
            return scalars.add(
                scalars.index(isDepthLast ? 2 : 1),
                scalars.binaryWith(Opcode::Add, instr.args[0], first));
          if (instr.op == Opcode::At)
            return scalars.read(body.operands[instr.imm], instr.args);
          return std::nullopt;
        });
    return scalars.create(rewriter, map.getLoc(), values.back()).getResult();
  };
  int64_t bundle =
      std::min({rows / minExtent, maxRowElements / 2 / columns, maxBundle});
  Shape blocked{llvm::divideCeilSigned(rows, bundle),
                llvm::divideCeilSigned(columns, panelWidth), bundle,
                panelWidth};
  int64_t slice =
      llvm::divideCeilSigned(depth, llvm::divideCeilSigned(depth, maxSlice));
  Value blocks;
  for (int64_t first = 0; first < depth; first += slice) {
    int64_t length = std::min(slice, depth - first);
    Value bundles =
        pack(*left, rows, bundle, /*isDepthLast=*/true, first, length);
    Value panels =
        pack(*right, columns, panelWidth, /*isDepthLast=*/false, first, length);
    MapBuilder product(blocked);
    Indices at = product.indices();
    InstrId k = product.var(0, product.integer(0), product.integer(length));
    InstrId entry = product.read(panels, {at[1], k, at[3]});
    InstrId total = product.reduce(
        Opcode::Add, k,
        product.binary(Opcode::Mul, entry,
                       product.read(bundles, {at[0], at[2], k})));
    blocks = product.create(
        rewriter, map.getLoc(),
        blocks ? product.add(total, product.read(blocks, at)) : total);
  }

  MapBuilder result(shape);
  auto row = result.unflatten(result.index(0), {blocked[0], bundle});
  auto column = result.unflatten(result.index(1), {blocked[1], panelWidth});
  result.assignTo(rewriter, map,
                  result.read(blocks, {row[0], column[0], row[1], column[1]}));
  return success();
}

struct BlockProduct : OpRewritePattern<dag::MapOp> {
  BlockProduct(MLIRContext *context, const codegen::Machine &machine)
      : OpRewritePattern(context), machine(machine) {}

  LogicalResult matchAndRewrite(dag::MapOp map,
                                PatternRewriter &rewriter) const override {
    return blockProduct(map, rewriter, machine);
  }

  const codegen::Machine &machine;
};

struct BlockProductsPass : impl::BlockProductsBase<BlockProductsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<BlockProduct>(&getContext(), machine);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }

  codegen::Machine machine = codegen::typicalCpu();
};

} // namespace

std::unique_ptr<Pass> createBlockProducts(const codegen::Machine &machine) {
  auto pass = std::make_unique<BlockProductsPass>();
  pass->machine = machine;
  return pass;
}

} // namespace dagplan::fusion
