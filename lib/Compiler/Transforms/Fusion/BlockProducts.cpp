// Cuts the sum of a large product with few results into blocks, so that threads
// can share it.

#include "dagplan/Compiler/Transforms/Fusion/LargeProducts.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_BLOCKPRODUCTS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

LogicalResult blockProduct(dag::MapOp map, PatternRewriter &rewriter,
                           const codegen::Machine &machine) {
  constexpr int64_t maxResults = 1 << 17, minBlockTerms = 1024, maxBlocks = 64;
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  std::optional<LargeProduct> product = matchLargeProduct(map, machine);
  if (!product || dag::sizeOf(map) > maxResults || shape.size() == dag::maxAxes)
    return failure();
  // Only the outermost sum is cut.
  int64_t extent = product->depth.extents.front();
  int64_t blocks =
      std::min(extent / llvm::divideCeilSigned(minBlockTerms * extent,
                                               product->depth.size()),
               maxBlocks);
  if (blocks < 4)
    return failure();
  int64_t length = extent / blocks;

  // This returns the sum of `count` of the outermost terms, from `first` on.
  auto sumOf = [&](MapBuilder &scalars, ArrayRef<InstrId> at, InstrId first,
                   int64_t count) {
    InstrId whole = scalars.instantiate(map, at);
    Instr reduce = scalars[whole];
    Instr var = scalars[reduce.args[0]];
    InstrId counter =
        scalars.var(var.imm, scalars.integer(0), scalars.integer(count));
    InstrId term = scalars.add(scalars.add(first, counter), var.args[0]);
    return scalars.reduce(
        Opcode::Add, counter,
        scalars.substitute(reduce.args[1], reduce.args[0], term));
  };
  Shape batched{blocks};
  batched.append(shape.begin(), shape.end());
  MapBuilder partial(batched);
  Indices indices = partial.indices();
  Value partials = partial.create(
      rewriter, map.getLoc(),
      sumOf(partial, ArrayRef(indices).drop_front(),
            partial.binaryWith(Opcode::Mul, indices[0], length), length));

  MapBuilder total(shape);
  Indices at{total.var(0, total.integer(0), total.integer(blocks))};
  at.append(total.indices());
  InstrId sum = total.reduce(Opcode::Add, at[0], total.read(partials, at));
  if (int64_t rest = extent - blocks * length; rest > 0) {
    Value last = total.create(
        rewriter, map.getLoc(),
        sumOf(total, total.indices(), total.integer(blocks * length), rest));
    sum = total.add(sum, total.read(last, total.indices()));
  }
  total.assignTo(rewriter, map, sum);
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
