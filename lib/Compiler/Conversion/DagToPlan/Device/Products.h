#pragma once

#include "Compiler/Conversion/DagToPlan/Buffers.h"
#include "RowDomain.h"

#include <map>

namespace dagplan::conversion {

/// A matrix unit spreads a row over this many threads.
constexpr int64_t productLanes = 4;

/// The sum over `terms` of `left` times `right`, where `left` is the same for
/// all of a row and `right` is the same for all rows: work for a matrix unit.
struct RowProduct {
  fusion::Expr left, right;
  RowDomain terms;
  /// Whether it is short and its left factor cheap enough to be done anew for
  /// each pair of sums, which then need not all be held at once.
  bool canGoByColumns = false;
};

std::optional<RowProduct> matchRowProduct(dag::MapOp map,
                                          const codegen::Gpu &gpu);

/// How many pairs of sums a thread has for a result. They lie as all values of
/// a row do, so nothing moves between threads. `byColumns`, no pair spans two
/// outer positions.
int64_t pairsOf(const RowDomain &result, bool byColumns = false);

/// Where thread `lane` of a warp takes its entry of the right factor from, for
/// the sums in `pair` and the terms in `slot`.
struct Fragment {
  Fragment(scalar::Simplifier &expr, const RowDomain &result, bool byColumns,
           fusion::InstrId lane, fusion::InstrId pair, fusion::InstrId slot);

  fusion::Indices outer;
  fusion::InstrId inner, term;
};

/// The constant right factors of one kernel, laid out as its threads read them.
class PackedFactors {
public:
  explicit PackedFactors(Buffers &buffers) : buffers(buffers) {}

  /// All fragments, in the shape (outer term, slot, pair, lane), with zeros for
  /// terms past the last. Null if the right factor is not constant.
  mlir::Value of(dag::MapOp map, const RowProduct &product, bool byColumns);

private:
  Buffers &buffers;
  llvm::DenseMap<mlir::Operation *, mlir::Value> byMap;
  std::map<std::pair<fusion::Shape, std::string>, mlir::Value> byContents;
};

} // namespace dagplan::conversion
