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

/// A row group can include a product's neighbours. It does well for as long as
/// the right factor stays in the cache, and its rows are not too long.
bool suitsRowGroup(const LargeProduct &product, const codegen::Caches &caches) {
  ArrayRef<int64_t> shape = product.scalars.shape();
  int64_t right = product.columns.size() * product.depth.size();
  if (shape.size() == 2 && product.depth.extents.size() == 1)
    return right <= caches.residentElements();
  return right < caches.level2Bytes / 8 &&
         llvm::product_of(shape) / *llvm::max_element(shape.drop_back()) <=
             maxRowElements;
}

} // namespace

std::optional<LargeProduct> matchLargeProduct(dag::MapOp map,
                                              const codegen::Machine &machine) {
  if (machine.gpu || exprOf(map).root().op != Opcode::Reduce ||
      dag::sizeOf(map) < minProductExtent * minProductExtent)
    return std::nullopt;
  LargeProduct product{MapBuilder(dag::shapeOf(map))};
  if (!matchSumOfProducts(product, map))
    return std::nullopt;
  sortAxes(product);
  if (std::min({product.rows.size(), product.columns.size(),
                product.depth.size()}) < minProductExtent ||
      suitsRowGroup(product, machine.caches))
    return std::nullopt;
  return product;
}

} // namespace dagplan::fusion
