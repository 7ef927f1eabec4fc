// Moves elementwise maps above gathers that repeat the elements of each row, so
// that each element is computed once.

#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_SINKGATHERS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// Longer rows are not tiled by rows, and their gathers are not plain loads.
constexpr int64_t maxSunkColumns = 255;
/// Less work does not repay storing its result in the tile.
constexpr double minSunkCost = 6;

/// A value that equals `gather` with `source` in the place of its array.
struct Repeated {
  dag::MapOp gather;
  Value source;
  /// The work for an element of `source` since the graph's own gather.
  double cost = 0;
};

Value sourceOf(dag::MapOp gather) {
  return gather.getInputs()[exprOf(gather).root().imm];
}

/// Whether `map` only picks columns of a matrix by constant tables, and is more
/// than twice as large. A DG solver takes an element's nodes to its faces
/// in this way.
bool repeatsColumns(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  if (expr.root().op != Opcode::At || scalar::hasReduction(expr))
    return false;
  Value source = sourceOf(map);
  ArrayRef<int64_t> from = dag::shapeOf(source), to = dag::shapeOf(map);
  if (from.size() != 2 || from[0] < 2 || to.size() < 2 ||
      std::max(from[1], to.back()) > maxSunkColumns ||
      dag::sizeOf(map) <= 2 * dag::sizeOf(source) || dag::sizeOf(source) == 0)
    return false;
  Reads reads(map);
  return reads.all.size() > 1 &&
         llvm::all_of(llvm::drop_end(reads.all),
                      [&](const Read &read) {
                        return read.array != source &&
                               read.array.getDefiningOp<dag::ConstantOp>();
                      }) &&
         reads.all.back().followsRows(std::ssize(to) - 2) == 0;
}

bool pickAlike(dag::MapOp a, dag::MapOp b) {
  return a.getExpr() == b.getExpr() && a.getType() == b.getType() &&
         sourceOf(a).getType() == sourceOf(b).getType() &&
         llvm::all_of(llvm::zip_equal(a.getInputs(), b.getInputs()),
                      [&](auto pair) {
                        auto [first, second] = pair;
                        return first == second || first == sourceOf(a);
                      });
}

struct SinkGathersPass : impl::SinkGathersBase<SinkGathersPass> {
  void runOnOperation() override {
    DenseMap<Value, Repeated> repeated;
    for (dag::MapOp map : getOperation().getOps<dag::MapOp>())
      if (repeatsColumns(map))
        repeated[map] = {map, sourceOf(map)};
      else if (std::optional<Repeated> sunk = sink(map, repeated))
        repeated[map] = *sunk;
    if (!repeated.empty())
      eraseDeadNodes(*getOperation().getBody());
  }

  /// Computes an elementwise map on the sources of its operands. If that saves
  /// enough, the map becomes a gather of the result.
  static std::optional<Repeated>
  sink(dag::MapOp map, const DenseMap<Value, Repeated> &repeated) {
    Repeated result;
    SmallVector<Value> sources;
    for (Value input : map.getInputs()) {
      Repeated own = repeated.lookup(input);
      if (!own.gather && !dag::shapeOf(input).empty())
        return std::nullopt;
      sources.push_back(own.gather ? own.source : input);
      if (!own.gather)
        continue;
      if (result.gather && !pickAlike(result.gather, own.gather))
        return std::nullopt;
      result = {own.gather, own.source,
                std::min(result.cost + own.cost, minSunkCost)};
    }
    if (!result.gather || dag::shapeOf(map) != dag::shapeOf(result.gather) ||
        !isElementwise(map))
      return std::nullopt;
    OpBuilder builder(map);
    result.source = dag::MapOp::create(
        builder, map.getLoc(), map.getType().clone(dag::shapeOf(result.source)),
        sources, map.getExpr());
    result.cost += scalar::Scopes(exprOf(map)).cost() - double(sources.size());
    if (result.cost >= minSunkCost) {
      MapBuilder scalars(dag::shapeOf(map));
      auto read = [&](Value array, ArrayRef<InstrId> at) {
        return scalars.read(
            array == sourceOf(result.gather) ? result.source : array, at);
      };
      scalars.assignTo(
          map, scalars.instantiate(result.gather, scalars.indices(), read));
    }
    return result;
  }
};

} // namespace
} // namespace dagplan::fusion
