// Declares how a GPU's matrix units compute the product of each row with a
// matrix.

#pragma once

#include "RowDomain.h"

#include <map>

namespace dagplan::conversion {

/// A matrix unit spreads a row over this many threads.
constexpr int64_t productLanes = 4;

/// The sum over `terms` of `left` times `right`, which a matrix unit can
/// compute. `left` depends on the row and the term, and `right` on the term and
/// the column.
struct RowProduct {
  fusion::Expr left, right;
  RowDomain terms;
  /// Whether the sum is short, and `left` cheap enough to compute again for
  /// each pair of columns. The sums need then not all be in registers at once.
  bool canGoByColumns = false;
};

std::optional<RowProduct> matchRowProduct(dag::MapOp map,
                                          const codegen::Gpu &gpu);

/// Returns how many pairs of sums a thread holds for `result`. They are spread
/// over the threads as any value of a row is, so nothing moves between threads
/// afterwards. The slots of each outer position are padded to a multiple of
/// `step`, which is how many a product that goes by columns computes at once.
int64_t pairsOf(const RowDomain &result, int64_t step = 1);

/// The entry of the right factor that thread `lane` of a warp supplies, for the
/// sums in `pair` and the terms in `slot`.
struct Fragment {
  Fragment(scalar::Simplifier &expr, const RowDomain &result, int64_t step,
           fusion::InstrId lane, fusion::InstrId pair, fusion::InstrId slot);

  fusion::Indices outer;
  fusion::InstrId inner, term;
};

/// The constant right factors of one kernel, laid out as its threads read them.
class PackedFactors {
public:
  explicit PackedFactors(Buffers &buffers) : buffers(buffers) {}

  /// Returns a constant with all fragments, in the shape (outer term, slot,
  /// pair, lane) and with zeros for terms past the last. Returns null if the
  /// right factor is not constant.
  mlir::Value of(dag::MapOp map, const RowProduct &product, int64_t step);

private:
  Buffers &buffers;
  llvm::DenseMap<mlir::Operation *, mlir::Value> byMap;
  std::map<std::pair<fusion::Shape, std::string>, mlir::Value> byContents;
};

} // namespace dagplan::conversion
