#pragma once

#include "DeviceGroups.h"
#include "Products.h"

#include <deque>

namespace dagplan::conversion {

/// One thing that a kernel does for each row.
struct Work {
  enum Kind : uint8_t {
    Map,
    /// Adds a product, or its negative, to the sums of `total`, term by term.
    Accumulate,
    /// Takes the finished sums as the value of `map`.
    Collect,
    /// Computes a product two columns at a time, for readers in its sweep.
    Columns,
  };

  Kind kind;
  dag::MapOp map;
  /// That of the map, or the terms that it accumulates.
  RowDomain domain;
  std::optional<RowProduct> product;
  mlir::Value total;
  bool isNegated = false;
  size_t sweep = 0;

  /// What reads the rows of other values; nothing for a Collect.
  const fusion::Expr &expr() const {
    return product ? product->left : fusion::exprOf(map);
  }
  fusion::Reads reads() const;
  /// Where `expr` is evaluated.
  const RowDomain &readingDomain() const {
    return product ? product->terms : domain;
  }
};

/// Works with one inner extent that share a nest of loops, and pass values in
/// registers. They all have the sweep's outer shape; or it has none, and each
/// is written out for the whole of its own.
struct Sweep {
  bool has(Work::Kind kind) const {
    return llvm::any_of(works,
                        [&](const Work *work) { return work->kind == kind; });
  }

  fusion::Shape outer;
  int64_t inner;
  llvm::SmallVector<const Work *> works;
  /// Which loops are written out: none, the inner, or both.
  bool unrollsOuter = true, unrollsInner = true;
};

/// Where a value waits for the later sweeps that read it.
enum class Keeping : uint8_t {
  None,
  Private, ///< Each thread reads only what it computed itself.
  Shared,
};

/// The works of a piece, in sweeps that run one after the other.
struct RowSchedule {
  RowSchedule(Piece piece, DeviceOptions options);

  std::deque<Work> works;
  std::vector<Sweep> sweeps;
  /// The work that gives each value.
  llvm::DenseMap<mlir::Value, Work *> producers;
  llvm::DenseMap<mlir::Value, Keeping> keeping;
  llvm::DenseSet<mlir::Value> results;
  /// The threads of one row.
  int64_t lanes = 1;
};

} // namespace dagplan::conversion
