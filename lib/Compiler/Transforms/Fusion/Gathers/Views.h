// Represents a gather apart from the array that it reads, so that it can be
// applied to other arrays.

#pragma once

#include "IndexTable.h"

#include <map>
#include <set>

namespace dagplan::fusion {

/// The shape and the constant indices of a gather.
struct View {
  Shape shape;
  /// The indices into each axis of the array.
  llvm::SmallVector<const IndexTable *, 4> indices;
  /// A mask that is 0 for the elements that every reader discards, or null if
  /// there are none.
  const IndexTable *isUsed = nullptr;

  int64_t size() const { return llvm::product_of(shape); }
  bool operator<(const View &other) const {
    return std::tie(shape, indices, isUsed) <
           std::tie(other.shape, other.indices, other.isUsed);
  }
};

/// Finds, composes and writes out the views of one rank. Equal views have one
/// address.
class Views {
public:
  explicit Views(mlir::Block &block);

  /// A map that only reads one array, at indices known at plan time.
  struct Gather {
    mlir::Value source;
    /// Whether the gather has index tables or splits the rows, and so would end
    /// a group as it stands.
    bool breaksRows;
  };
  std::optional<Gather> matchGather(dag::MapOp map) const;
  /// Returns the view of a gather. It returns null if the tables are too costly
  /// to make, or if the gather reads out of range, as it may before
  /// `dagplan-lower-to-maps`.
  const View *viewOf(dag::MapOp gather);

  /// Returns the view that applies `inner` and then `outer`.
  const View *compose(const View *outer, const View *inner);
  /// Returns the view of a broadcast operand of this shape that `view` of its
  /// map needs.
  const View *narrow(const View *view, llvm::ArrayRef<int64_t> operandShape);
  /// Returns how many of its first axes `view` of an array of this shape needs
  /// to choose rows, if it takes those rows whole and in their own order.
  std::optional<size_t> countRowAxes(const View *view,
                                     llvm::ArrayRef<int64_t> shape);
  /// Returns the view that takes the same rows from an array of this shape.
  const View *withSameRows(const View *view, size_t rowAxes,
                           llvm::ArrayRef<int64_t> shape);
  /// Whether more tables may be made. They cost time and memory, which must
  /// stay in proportion to the graph's constants.
  bool isWithinBudget() const { return pool.entriesSeen() < budget; }

  mlir::Value createGather(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::Value source, const View *view);

private:
  const IndexTable *tabulate(MapBuilder &scalars, InstrId value);
  const IndexTable *identity(size_t rank, size_t axis, int64_t extent);
  bool isInRange(const IndexTable *table, int64_t extent);
  const IndexTable *usedElements(dag::MapOp gather);
  const IndexTable *lookUpOnce(const IndexTable *table, const View *view);
  InstrId indexFrom(MapBuilder &scalars, const IndexTable *table,
                    const IndexTable *isUsed, int64_t extent);

  mlir::Block &block;
  int64_t budget;
  /// The values known at plan time, which are constants and short chains of
  /// integer maps of them, each with the length of its chain.
  llvm::DenseMap<mlir::Value, int> known;
  TablePool pool;
  std::set<View> views;
  std::map<std::vector<const void *>, const IndexTable *> tabulated, lookedUp;
  std::map<std::tuple<const View *, size_t, Shape>, const View *> sameRows;
  llvm::DenseMap<const IndexTable *, uint32_t> largestEntries;

  /// The form in which a kernel gets the entries of a table, which is
  /// arithmetic or a constant.
  struct Written {
    std::optional<Shape> affine;
    mlir::Value constant;
  };
  llvm::DenseMap<std::tuple<const IndexTable *, const IndexTable *, int64_t>,
                 Written>
      written;
};

} // namespace dagplan::fusion
