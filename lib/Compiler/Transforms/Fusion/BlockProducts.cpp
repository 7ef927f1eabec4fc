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

/// Some axes of a product's result, or some of its sums, taken as one long
/// axis.
struct Axes {
  /// The Index or the Var of each.
  Indices variables;
  Shape extents;

  int64_t size() const { return llvm::product_of(extents); }
};

/// A sum over `depth` of a factor that varies along `rows` times one that
/// varies along `columns`.
struct Contraction {
  InstrId left, right;
  Axes rows, columns, depth;
};

std::optional<Contraction> matchContraction(MapBuilder &whole, dag::MapOp map) {
  Contraction found{};
  dag::LoopSet summed = 0;
  InstrId term = whole.instantiate(map, whole.indices());
  for (; whole[term].op == Opcode::Reduce &&
         Opcode(whole[term].imm) == Opcode::Add;
       term = whole[term].args[1]) {
    InstrId var = whole[term].args[0];
    std::optional<int64_t> lo = whole.constantInteger(whole[var].args[0]);
    std::optional<int64_t> hi = whole.constantInteger(whole[var].args[1]);
    // The limit keeps the product of the extents from overflowing.
    if (!lo || !hi ||
        (double(*hi) - double(*lo)) * double(found.depth.size()) > INT32_MAX)
      return std::nullopt;
    found.depth.variables.push_back(var);
    found.depth.extents.push_back(*hi - *lo);
    summed |= whole.loopsOf(var);
  }
  if (summed == 0 || whole[term].op != Opcode::Mul)
    return std::nullopt;
  found.left = whole[term].args[0];
  found.right = whole[term].args[1];
  for (auto [axis, extent] : llvm::enumerate(whole.shape())) {
    auto varies = [&, bit = dag::axisBit(int64_t(axis))](InstrId factor) {
      return (whole.loopsOf(factor) & bit) != 0;
    };
    if (extent == 1)
      continue;
    if (varies(found.left) == varies(found.right))
      return std::nullopt;
    // The left factor is the one that varies along the first axis.
    if (found.rows.extents.empty() && !varies(found.left))
      std::swap(found.left, found.right);
    Axes &side = varies(found.left) ? found.rows : found.columns;
    side.variables.push_back(whole.index(int64_t(axis)));
    side.extents.push_back(extent);
  }
  for (InstrId factor : {found.left, found.right})
    if ((whole.loopsOf(factor) & summed) != summed ||
        scalar::hasReduction(whole.finish(factor)))
      return std::nullopt;
  return found;
}

bool repaysPacking(const Contraction &product, ArrayRef<int64_t> shape,
                   const codegen::Machine &machine) {
  int64_t rows = product.rows.size();
  int64_t columns = product.columns.size();
  int64_t depth = product.depth.size();
  if (std::min({rows, columns, depth}) < minExtent ||
      columns > maxRowElements / 2 ||
      depth > maxSlices * machine.productBlocks.maxSlice)
    return false;
  // A small right factor stays in the cache as it is.
  if (product.rows.extents.size() == 1 && product.columns.extents.size() == 1 &&
      product.depth.extents.size() == 1)
    return columns * depth > machine.caches.residentElements();
  // With more axes, a row group does as well without packing, and can include
  // its neighbours. It needs rows that are not too long, though.
  return rows * columns / *llvm::max_element(shape.drop_back()) >
         maxRowElements;
}

LogicalResult blockProduct(dag::MapOp map, PatternRewriter &rewriter,
                           const codegen::Machine &machine) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  if (exprOf(map).root().op != Opcode::Reduce ||
      dag::sizeOf(map) < minExtent * minExtent)
    return failure();
  MapBuilder whole(shape);
  std::optional<Contraction> found = matchContraction(whole, map);
  if (!found || !repaysPacking(*found, shape, machine))
    return failure();
  int64_t rows = found->rows.size();
  int64_t columns = found->columns.size();
  int64_t depth = found->depth.size();
  const int64_t panelWidth = machine.productBlocks.panelWidth;
  const int64_t maxBundle = machine.productBlocks.maxBundle;
  const int64_t maxSlice = machine.productBlocks.maxSlice;

  // This copies a slice of a factor into blocks of `width`, and pads the last
  // block.
  auto pack = [&](InstrId factor, const Axes &kept, int64_t width,
                  bool isDepthLast, int64_t first, int64_t length) {
    int64_t blocks = llvm::divideCeilSigned(kept.size(), width);
    MapBuilder scalars(isDepthLast ? Shape{blocks, width, length}
                                   : Shape{blocks, length, width});
    InstrId position =
        scalars.clamp(scalars.scaleAdd(scalars.index(0), width,
                                       scalars.index(isDepthLast ? 1 : 2)),
                      kept.size());
    InstrId term = scalars.binaryWith(
        Opcode::Add, scalars.index(isDepthLast ? 2 : 1), first);
    // This returns the part of `joint` that stands for an Index or a Var.
    auto partOf = [&](const Axes &axes, InstrId joint, const Instr &variable) {
      const auto *entry = llvm::find_if(axes.variables, [&](InstrId id) {
        return whole[id].imm == variable.imm;
      });
      return scalars.unflatten(joint,
                               axes.extents)[entry - axes.variables.begin()];
    };
    MapBody body = whole.body(factor);
    auto values = scalars.import(
        body.expr, [&](const Instr &instr) -> std::optional<InstrId> {
          if (instr.op == Opcode::Index)
            return partOf(kept, position, instr);
          if (instr.op == Opcode::Var)
            return scalars.add(partOf(found->depth, term, instr),
                               instr.args[0]);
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
    Value bundles = pack(found->left, found->rows, bundle, /*isDepthLast=*/true,
                         first, length);
    Value panels = pack(found->right, found->columns, panelWidth,
                        /*isDepthLast=*/false, first, length);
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
  auto positionAlong = [&](const Axes &axes) {
    Indices indices;
    for (InstrId index : axes.variables)
      indices.push_back(result.index(whole[index].imm));
    return result.flatten(indices, axes.extents);
  };
  auto row = result.unflatten(positionAlong(found->rows), {blocked[0], bundle});
  auto column =
      result.unflatten(positionAlong(found->columns), {blocked[1], panelWidth});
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
