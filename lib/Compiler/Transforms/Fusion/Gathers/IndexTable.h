#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

#include <deque>

namespace dagplan::fusion {

/// Constant indices into one axis, for every element of a gather's result. Its
/// shape has extent 1 along each axis on which they do not depend.
struct IndexTable {
  /// An entry whose element nothing reads, so that any index will do.
  static constexpr int32_t unused = -1;

  Shape shape;
  std::vector<int32_t> entries;

  bool operator==(const IndexTable &) const = default;

  /// Drops the axes along which the entries that are used agree.
  void shrink();
  /// The constant, then a coefficient for each axis, if the entries that are
  /// used are an affine function that stays in [0, extent).
  std::optional<Shape> affineForm(int64_t extent) const;
};

/// The shape to which tables of one rank broadcast.
Shape commonShape(llvm::ArrayRef<const IndexTable *> tables, size_t rank);

/// `table` at `indices`, which has a table of this rank for each of its axes.
IndexTable lookUp(const IndexTable &table,
                  llvm::ArrayRef<const IndexTable *> indices, size_t rank);

/// `table` with `unused` wherever `mask`, which broadcasts to it, is 0.
IndexTable masked(const IndexTable &table, const IndexTable &mask);

bool broadcastsTo(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> to);

/// Owns shrunken tables, and gives equal ones the same address.
class TablePool {
public:
  const IndexTable *intern(IndexTable table);
  int64_t entriesSeen() const { return seen; }

private:
  std::deque<IndexTable> tables;
  llvm::DenseMap<uint64_t, llvm::SmallVector<const IndexTable *, 1>> byHash;
  int64_t seen = 0;
};

} // namespace dagplan::fusion
