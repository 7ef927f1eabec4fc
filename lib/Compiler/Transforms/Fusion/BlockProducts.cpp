#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_BLOCKPRODUCTS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// Columns of sums that fit the registers, in one piece or in two.
constexpr int64_t panelWidth = 12;
constexpr int64_t minExtent = 64;
/// A tile of the left factor has bundles of rows by a slice of the sum, and at
/// these sizes stays in L2.
constexpr int64_t maxBundle = 8;
constexpr int64_t maxSlice = 384;
constexpr int64_t maxSlices = 1024;

void block(dag::MapOp map, codegen::Caches caches) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  const Instr &root = exprOf(map).root();
  if (shape.size() != 2 || root.op != Opcode::Reduce ||
      Opcode(root.imm) != Opcode::Add)
    return;
  int64_t rows = shape[0];
  int64_t columns = shape[1];
  int64_t depth = scalar::constantExtent(exprOf(map), root.args[0]).value_or(0);
  if (std::min({rows, columns, depth}) < minExtent ||
      columns > maxRowElements / 2 || depth > maxSlices * maxSlice ||
      // A small right factor stays in the cache as it is.
      columns * depth <= caches.residentElements())
    return;

  MapBuilder whole(shape);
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
                  bool isDepthLast, int64_t first, int64_t length) {
    int64_t blocks = llvm::divideCeilSigned(extent, width);
    MapBuilder draft(isDepthLast ? Shape{blocks, width, length}
                                 : Shape{blocks, length, width});
    InstrId position = draft.clamp(
        draft.scaleAdd(draft.index(0), width, draft.index(isDepthLast ? 1 : 2)),
        extent);
    MapBody body = whole.body(factor);
    auto values = draft.import(
        body.expr, [&](const Instr &instr) -> std::optional<InstrId> {
          if (instr.op == Opcode::Index)
            return position;
          if (instr.op == Opcode::Var)
            return draft.add(
                draft.index(isDepthLast ? 2 : 1),
                draft.binaryWith(Opcode::Add, instr.args[0], first));
          if (instr.op == Opcode::At)
            return draft.read(body.operands[instr.imm], instr.args);
          return std::nullopt;
        });
    return draft.create(builder, map.getLoc(), values.back()).getResult();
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
        builder, map.getLoc(),
        blocks ? product.add(total, product.read(blocks, at)) : total);
  }

  MapBuilder result(shape);
  auto row = result.unflatten(result.index(0), {blocked[0], bundle});
  auto column = result.unflatten(result.index(1), {blocked[1], panelWidth});
  result.assignTo(map,
                  result.read(blocks, {row[0], column[0], row[1], column[1]}));
}

struct BlockProductsPass : impl::BlockProductsBase<BlockProductsPass> {
  void runOnOperation() override {
    for (auto map : getOperation().getOps<dag::MapOp>())
      block(map, machine.caches);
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
