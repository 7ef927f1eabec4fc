// Holds the constant indices of a gather compactly, so that gathers can be
// composed at plan time.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

#include <deque>

namespace dagplan::fusion {

/// Constant indices into one axis, for every element of a gather's result. Its
/// shape has extent 1 along each axis on which they do not depend.
struct IndexTable {
  /// This marks an entry whose element nothing reads, so that any index will
  /// do.
  static constexpr int32_t unused = -1;

  Shape shape;
  std::vector<int32_t> entries;

  bool operator==(const IndexTable &) const = default;

  /// Drops the axes along which the entries that are used agree.
  void shrink();
  /// If the used entries are an affine function of the position that stays in
  /// [0, extent), returns its constant and then its coefficient for each axis.
  std::optional<Shape> affineForm(int64_t extent) const;
};

/// Returns the shape to which tables of one rank broadcast.
Shape commonShape(llvm::ArrayRef<const IndexTable *> tables, size_t rank);

/// Returns `table` read at `indices`, which has one table of this rank for each
/// axis of `table`.
IndexTable lookUp(const IndexTable &table,
                  llvm::ArrayRef<const IndexTable *> indices, size_t rank);

/// Returns `table` with `unused` wherever `mask` is 0. The mask broadcasts to
/// the table.
IndexTable masked(const IndexTable &table, const IndexTable &mask);

bool broadcastsTo(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> to);

/// Owns tables in their shrunk form, and gives equal tables the same address.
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
