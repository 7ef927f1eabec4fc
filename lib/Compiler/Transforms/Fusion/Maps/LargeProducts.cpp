// Sorts the axes of a sum of products by the factors that vary along them.

#include "dagplan/Compiler/Transforms/Fusion/LargeProducts.h"

#include "dagplan/Compiler/Scalar/Scopes.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// Finds the factors and the depth. Returns false if `map` is no such sum.
bool matchSumOfProducts(LargeProduct &product, dag::MapOp map) {
  // Each slice of the depth has launches of its own.
  constexpr double maxDepth = 1 << 19;
  MapBuilder &scalars = product.scalars;
  dag::LoopSet summed = 0;
  InstrId term = scalars.instantiate(map, scalars.indices());
  for (; scalars[term].op == Opcode::Reduce &&
         Opcode(scalars[term].imm) == Opcode::Add;
       term = scalars[term].args[1]) {
    InstrId var = scalars[term].args[0];
    std::optional<int64_t> lo = scalars.constantInteger(scalars[var].args[0]);
    std::optional<int64_t> hi = scalars.constantInteger(scalars[var].args[1]);
    if (!lo || !hi ||
        (double(*hi) - double(*lo)) * double(product.depth.size()) > maxDepth)
      return false;
    product.depth.variables.push_back(var);
    product.depth.extents.push_back(*hi - *lo);
    summed |= scalars.loopsOf(var);
  }
  if (summed == 0 || scalars[term].op != Opcode::Mul)
    return false;
  product.left = scalars[term].args[0];
  product.right = scalars[term].args[1];
  return llvm::all_of(scalars[term].args, [&](InstrId factor) {
    return (scalars.loopsOf(factor) & summed) == summed &&
           !scalar::hasReduction(scalars.finish(factor));
  });
}

void sortAxes(LargeProduct &product) {
  MapBuilder &scalars = product.scalars;
  bool isLast = true;
  bool isColumn = true;
  for (int64_t axis = std::ssize(scalars.shape()); axis-- > 0;) {
    auto varies = [&](InstrId factor) {
      return (scalars.loopsOf(factor) & dag::axisBit(axis)) != 0;
    };
    if (scalars.shape()[axis] == 1)
      continue;
    if (std::exchange(isLast, false) && varies(product.left))
      std::swap(product.left, product.right);
    isColumn &= !varies(product.left);
    JointAxis &joint = isColumn                ? product.columns
                       : varies(product.right) ? product.batches
                                               : product.rows;
    joint.variables.insert(joint.variables.begin(), scalars.index(axis));
    joint.extents.insert(joint.extents.begin(), scalars.shape()[axis]);
  }
}

/// Whether a factor reads an array that `isWanted` accepts.
bool readsAny(const LargeProduct &product, InstrId factor,
              function_ref<bool(Value)> isWanted) {
  return llvm::any_of(product.scalars.body(factor).operands, isWanted);
}

/// Whether each batch has a left factor of its own, as well as a right one.
bool hasPairPerBatch(const LargeProduct &product) {
  const MapBuilder &scalars = product.scalars;
  return llvm::any_of(product.batches.variables, [&](InstrId index) {
    return scalars.loopsOf(product.left) & scalars.loopsOf(index);
  });
}

/// A row group can include a product's neighbours, so it is preferred. But it
/// transposes its rows, which pays only if they are short, and it needs the
/// factor that all rows share to stay in the cache.
bool suitsRowGroup(const LargeProduct &product, dag::MapOp map,
                   const codegen::Caches &caches) {
  constexpr int64_t shortExtent = 8, fullExtent = 64, longExtent = 512;
  // Fewer batches are more likely the directions or the faces of an element.
  constexpr int64_t manyBatches = 12;
  int64_t batches = product.batches.size(), rows = product.rows.size();
  int64_t columns = product.columns.size(), depth = product.depth.size();
  int64_t least = std::min({rows, columns, depth});
  if (least >= shortExtent && batches >= std::min(rows, manyBatches) &&
      hasPairPerBatch(product))
    return false;
  // A long row is worth transposing only if a neighbour can use it too.
  if (depth >= longExtent && (batches > 1 || depth > 4 * rows ||
                              readsAny(product, product.left, [](Value array) {
                                return array.getDefiningOp<dag::InputOp>() !=
                                       nullptr;
                              })))
    return false;
  if (columns >= longExtent && rows >= fullExtent && isMaterialized(map))
    return false;
  if (least < fullExtent)
    return true;
  ArrayRef<int64_t> shape = product.scalars.shape();
  if (shape.size() == 2 && product.depth.extents.size() == 1)
    return columns * depth <= caches.residentElements();
  return batches == 1 && columns * depth < caches.level2Bytes / 8 &&
         llvm::product_of(shape) / *llvm::max_element(shape.drop_back()) <=
             maxRowElements;
}

} // namespace

std::optional<LargeProduct> matchLargeProduct(dag::MapOp map,
                                              const codegen::Machine &machine) {
  if (machine.gpu || exprOf(map).root().op != Opcode::Reduce ||
      dag::shapeOf(map).size() < 2 || dag::sizeOf(map) == 0)
    return std::nullopt;
  LargeProduct product{MapBuilder(dag::shapeOf(map))};
  if (!matchSumOfProducts(product, map))
    return std::nullopt;
  sortAxes(product);
  // A block of sums needs rows that share a vector of columns.
  constexpr int64_t minExtent = 4;
  if (product.rows.size() < 2 ||
      std::min(product.columns.size(), product.depth.size()) < minExtent ||
      suitsRowGroup(product, map, machine.caches))
    return std::nullopt;
  return product;
}

} // namespace dagplan::fusion
