#pragma once

#include "IndexTable.h"

#include <map>
#include <set>

namespace dagplan::fusion {

/// A gather with constant indices, apart from the array that it reads.
struct View {
  Shape shape;
  /// For each axis of the array.
  llvm::SmallVector<const IndexTable *, 4> indices;
  /// 0 for the elements that every reader discards; null if there are none.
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
    /// It has tables, or splits the rows: as it stands, it ends a tile group.
    bool breaksRows;
  };
  std::optional<Gather> matchGather(dag::MapOp map) const;
  /// The view of a gather; null if its tables are too costly to make, or if it
  /// reads out of range, as it may before `dagplan-lower-to-maps`.
  const View *viewOf(dag::MapOp gather);

  /// The view that gives `outer` of the result of `inner`.
  const View *compose(const View *outer, const View *inner);
  /// What `view` of a map asks of an operand of this shape that is broadcast.
  const View *narrow(const View *view, llvm::ArrayRef<int64_t> operandShape);
  /// Tables cost time and memory, which stay in proportion to the constants.
  bool isWithinBudget() const { return pool.entriesSeen() < budget; }

  mlir::Value createGather(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::Value source, const View *view);

private:
  const IndexTable *tabulate(MapBuilder &draft, InstrId value);
  bool isInRange(const IndexTable *table, int64_t extent);
  const IndexTable *usedElements(dag::MapOp gather);
  const IndexTable *lookUpOnce(const IndexTable *table, const View *view);
  InstrId indexFrom(MapBuilder &draft, const IndexTable *table,
                    const IndexTable *isUsed, int64_t extent);

  mlir::Block &block;
  int64_t budget;
  /// Constants, and shallow integer maps of them, with their depth.
  llvm::DenseMap<mlir::Value, int> known;
  TablePool pool;
  std::set<View> views;
  std::map<std::vector<const void *>, const IndexTable *> tabulated, lookedUp;
  llvm::DenseMap<const IndexTable *, uint32_t> largestEntries;

  /// A table as a kernel reads it: by arithmetic, or from a constant.
  struct Written {
    std::optional<Shape> affine;
    mlir::Value constant;
  };
  llvm::DenseMap<std::tuple<const IndexTable *, const IndexTable *, int64_t>,
                 Written>
      written;
};

} // namespace dagplan::fusion
