#include "dagplan/Scalar/Scopes.h"
#include "dagplan/Transforms/Fusion/Passes.h"
#include "dagplan/Transforms/Fusion/Reads.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_BLOCKPRODUCTS
#include "dagplan/Transforms/Fusion/Passes.h.inc"

namespace {

/// Columns of sums that fit the registers, in one piece or in two.
constexpr int64_t panelWidth = 12;
/// A smaller right factor stays in the cache as it is.
constexpr int64_t minRightElements = 16384;
constexpr int64_t minExtent = 64;
/// In a tile's row of the packed left factor, so that the tile stays in L2.
constexpr int64_t leftElements = 4096;
constexpr int64_t maxBundle = 4;

void block(dag::MapOp map) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  const Instr &root = exprOf(map).root();
  if (shape.size() != 2 || root.op != Opcode::Reduce ||
      Opcode(root.imm) != Opcode::Add)
    return;
  int64_t rows = shape[0];
  int64_t columns = shape[1];
  int64_t depth = scalar::constantExtent(exprOf(map), root.args[0]).value_or(0);
  if (std::min({rows, columns, depth}) < minExtent ||
      std::max(columns, depth) > maxRowElements / 2 ||
      columns * depth <= minRightElements)
    return;

  MapDraft whole(shape);
  Instr sum = whole[whole.instantiate(map, whole.indices())];
  if (sum.op != Opcode::Reduce || whole[sum.args[1]].op != Opcode::Mul)
    return;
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
    return;

  // A factor in blocks of `width`, of which the last is padded.
  OpBuilder builder(map);
  auto pack = [&](InstrId factor, int64_t extent, int64_t width,
                  bool isDepthLast) {
    int64_t blocks = llvm::divideCeilSigned(extent, width);
    MapDraft draft(isDepthLast ? Shape{blocks, width, depth}
                               : Shape{blocks, depth, width});
    InstrId position = draft.clamp(
        draft.scaleAdd(draft.index(0), width, draft.index(isDepthLast ? 1 : 2)),
        extent);
    MapBody body = whole.body(factor);
    auto values = draft.import(
        body.expr, [&](const Instr &instr) -> std::optional<InstrId> {
          if (instr.op == Opcode::Index)
            return position;
          if (instr.op == Opcode::Var)
            return draft.add(draft.index(isDepthLast ? 2 : 1), instr.args[0]);
          if (instr.op == Opcode::At)
            return draft.read(body.operands[instr.imm], instr.args);
          return std::nullopt;
        });
    return draft.create(builder, map.getLoc(), values.back()).getResult();
  };
  int64_t bundle =
      std::clamp<int64_t>(std::min({leftElements / depth, rows / minExtent,
                                    maxRowElements / 2 / columns}),
                          1, maxBundle);
  Value bundles = pack(*left, rows, bundle, /*isDepthLast=*/true);
  Value panels = pack(*right, columns, panelWidth, /*isDepthLast=*/false);

  MapDraft product(
      {dag::shapeOf(bundles)[0], dag::shapeOf(panels)[0], bundle, panelWidth});
  Indices at = product.indices();
  InstrId k = product.var(0, product.integer(0), product.integer(depth));
  InstrId entry = product.read(panels, {at[1], k, at[3]});
  Value blocks = product.create(
      builder, map.getLoc(),
      product.reduce(Opcode::Add, k,
                     product.binary(Opcode::Mul, entry,
                                    product.read(bundles, {at[0], at[2], k}))));

  MapDraft result(shape);
  auto row =
      result.unflatten(result.index(0), {dag::shapeOf(bundles)[0], bundle});
  auto column =
      result.unflatten(result.index(1), {dag::shapeOf(panels)[0], panelWidth});
  result.assignTo(map,
                  result.read(blocks, {row[0], column[0], row[1], column[1]}));
}

struct BlockProductsPass : impl::BlockProductsBase<BlockProductsPass> {
  void runOnOperation() override {
    for (auto map : getOperation().getOps<dag::MapOp>())
      block(map);
  }
};

} // namespace
} // namespace dagplan::fusion
