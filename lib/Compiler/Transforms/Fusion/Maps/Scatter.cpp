// Sorts the entries of a scatter by their row, at plan time if the indices are
// known, and otherwise by a merge sort made of maps.
//
// Among `count` entries, entry k for row r has the key r * count + k. No two
// keys are equal, and sorting them keeps the entries of a row in order.

#include "Scatter.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"
#include "dagplan/Compiler/Transforms/Fusion/WrapIndex.h"

#include <bit>
#include <numeric>

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// Returns the constant that `array` equals, if a few maps compute it from
/// constants, and otherwise null. Each map uses up one of `mapsLeft`.
// NOLINTNEXTLINE(misc-no-recursion): at most `mapsLeft` deep.
Value asConstant(OpBuilder &builder, Value array, int &mapsLeft) {
  if (constantArray(array))
    return array;
  auto map = array.getDefiningOp<dag::MapOp>();
  if (!map || mapsLeft-- <= 0 ||
      llvm::any_of(exprOf(map).instrs, scalar::dependsOnFma))
    return nullptr;
  SmallVector<Value> operands;
  for (Value input : map.getInputs())
    if (!operands.emplace_back(asConstant(builder, input, mapsLeft)))
      return nullptr;
  std::optional<std::string> bytes =
      dag::sizeOf(map) == 0
          ? std::string()
          : evaluateConstants(exprOf(map), dag::shapeOf(map), operands);
  return bytes ? createConstant(builder, map.getLoc(), dag::dtypeOf(map),
                                dag::shapeOf(map), *bytes)
               : nullptr;
}

/// Finds by bisection the largest value above `lo` and up to `hi` for which
/// `holds` is true, or else gives `lo`. Once false, it must stay false for all
/// larger values. `hi - lo` must not exceed `maxDistance`.
InstrId lastSatisfying(MapBuilder &scalars, InstrId lo, InstrId hi,
                       int64_t maxDistance,
                       function_ref<InstrId(InstrId)> holds) {
  for (auto step = int64_t(std::bit_floor(uint64_t(maxDistance))); step > 0;
       step /= 2) {
    InstrId next = scalars.binary(
        Opcode::Min, scalars.binaryWith(Opcode::Add, lo, step), hi);
    lo = scalars.select(holds(next), next, lo);
  }
  return lo;
}

InstrId readClamped(MapBuilder &scalars, Value vector, InstrId position) {
  return scalars.cast(
      scalars.read(vector, scalars.clamp(position, dag::sizeOf(vector))),
      DType::Int64);
}

/// Merges each pair of sorted runs of `width` keys. Every element finds its own
/// key, by searching for how many of the keys before it come from the left run.
Value mergeRuns(OpBuilder &builder, Location location, Value keys,
                int64_t width) {
  int64_t count = dag::sizeOf(keys);
  MapBuilder scalars(count);
  auto minus = [&](InstrId a, InstrId b) {
    return scalars.binary(Opcode::Sub, a, b);
  };
  auto runEnd = [&](InstrId start) {
    return scalars.binaryWith(
        Opcode::Min, scalars.binaryWith(Opcode::Add, start, width), count);
  };
  InstrId position = scalars.index(0);
  InstrId start = scalars.binaryWith(Opcode::And, position, -2 * width);
  InstrId middle = runEnd(start);
  InstrId end = runEnd(middle);
  // When the merge reaches `position`, its cursors in the two runs add up to
  // this.
  InstrId cursors = scalars.add(position, middle);
  InstrId left = lastSatisfying(
      scalars, scalars.binary(Opcode::Max, start, minus(cursors, end)),
      scalars.binary(Opcode::Min, position, middle), width, [&](InstrId next) {
        InstrId taken = readClamped(scalars, keys,
                                    scalars.binaryWith(Opcode::Sub, next, 1));
        return scalars.binary(Opcode::Lt, taken,
                              readClamped(scalars, keys, minus(cursors, next)));
      });
  auto head = [&](InstrId cursor, InstrId limit) {
    return scalars.select(scalars.binary(Opcode::Lt, cursor, limit),
                          readClamped(scalars, keys, cursor),
                          scalars.integer(INT64_MAX));
  };
  InstrId leftHead = head(left, middle);
  return scalars.create(
      builder, location,
      scalars.binary(Opcode::Min, leftHead, head(minus(cursors, left), end)));
}

/// Creates the position in the sorted `keys` at which each row starts, and that
/// at which the last one ends.
Value searchRowStarts(OpBuilder &builder, Location location, Value keys,
                      int64_t rows) {
  int64_t count = dag::sizeOf(keys);
  MapBuilder scalars(rows + 1);
  InstrId lowestKey = scalars.binaryWith(Opcode::Mul, scalars.index(0), count);
  InstrId zero = scalars.integer(0);
  InstrId start = lastSatisfying(
      scalars, zero, scalars.integer(count), count, [&](InstrId next) {
        InstrId before = scalars.binaryWith(Opcode::Sub, next, 1);
        return scalars.binary(Opcode::Lt, readClamped(scalars, keys, before),
                              lowestKey);
      });
  return scalars.create(builder, location, start);
}

/// Creates a vector of positions, as int32 if the last and largest allows it.
Value risingConstant(OpBuilder &builder, Location location,
                     ArrayRef<int64_t> values) {
  DType dtype = values.back() <= INT32_MAX ? DType::Int32 : DType::Int64;
  std::string bytes;
  // The low bytes of an integer come first.
  for (const int64_t &value : values)
    bytes.append(reinterpret_cast<const char *>(&value), itemSize(dtype));
  return createConstant(builder, location, dtype, std::ssize(values), bytes);
}

struct SortedEntries {
  Value keys, rowStarts;
  /// Whether some row may have more than one entry.
  bool mayRepeat = true;
};

SortedEntries sortNow(OpBuilder &builder, Location location,
                      const scalar::ConstantArray &indices, int64_t rows) {
  int64_t count = indices.shape[0];
  std::vector<int64_t> keys(count);
  for (int64_t k = 0; k < count; ++k) {
    int64_t index = indices.element(k);
    keys[k] =
        std::clamp<int64_t>(index < 0 ? index + rows : index, 0, rows - 1) *
            count +
        k;
  }
  llvm::sort(keys);
  auto rowOf = [&](int64_t key) { return key / count; };
  SortedEntries sorted{
      .keys = risingConstant(builder, location, keys),
      .mayRepeat = std::ranges::adjacent_find(keys, {}, rowOf) != keys.end()};
  // For a few entries, a short search costs less than a table of all rows.
  constexpr int64_t maxRowsPerEntry = 256;
  if (rows / count > maxRowsPerEntry) {
    sorted.rowStarts = searchRowStarts(builder, location, sorted.keys, rows);
    return sorted;
  }
  std::vector<int64_t> starts(rows + 1);
  for (int64_t key : keys)
    ++starts[rowOf(key) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted.rowStarts = risingConstant(builder, location, starts);
  return sorted;
}

SortedEntries sortAtRunTime(OpBuilder &builder, Location location,
                            Value indices, int64_t rows) {
  int64_t count = dag::sizeOf(indices);
  MapBuilder scalars(count);
  InstrId entry = scalars.index(0);
  InstrId row = wrapIndex(scalars, scalars.read(indices, entry), rows);
  Value keys =
      scalars.create(builder, location, scalars.scaleAdd(row, count, entry));
  for (int64_t width = 1; width < count; width *= 2)
    keys = mergeRuns(builder, location, keys, width);
  return {keys, searchRowStarts(builder, location, keys, rows)};
}

} // namespace

Value knownIndices(OpBuilder &builder, dag::ScatterOp op) {
  int mapsLeft = 32;
  return asConstant(builder, op.getIndices(), mapsLeft);
}

Value addThroughTotals(OpBuilder &builder, dag::ScatterOp op) {
  DType dtype = dag::dtypeOf(op);
  DType wide = isComplex(dtype) ? DType::Complex128 : DType::Float64;
  // Adding -0 changes nothing, so a row that gets no value keeps its bits.
  auto minusZero = std::bit_cast<int64_t>(-0.0);
  MapBuilder scalars(dag::shapeOf(op));
  Value empty =
      scalars.create(builder, op.getLoc(),
                     scalars.make(Instr{Opcode::Const,
                                        wide,
                                        {},
                                        minusZero,
                                        isComplex(wide) ? minusZero : 0}));
  Value totals =
      dag::ScatterOp::create(builder, op.getLoc(), empty.getType(), empty,
                             op.getIndices(), op.getValues(), op.getCombine());
  InstrId old = scalars.read(op.getInput(), scalars.indices());
  InstrId total = scalars.cast(scalars.read(totals, scalars.indices()), dtype);
  return scalars.create(builder, op.getLoc(), scalars.add(old, total));
}

InstrId gatherScattered(OpBuilder &builder, MapBuilder &scalars,
                        dag::ScatterOp op) {
  Indices indices = scalars.indices();
  InstrId old = scalars.read(op.getInput(), indices);
  int64_t count = dag::sizeOf(op.getIndices());
  if (count == 0)
    return old;
  Location location = op.getLoc();
  int64_t rows = scalars.shape().front();
  Value known = knownIndices(builder, op);
  SortedEntries sorted =
      known ? sortNow(builder, location, *constantArray(known), rows)
            : sortAtRunTime(builder, location, op.getIndices(), rows);
  MapBuilder entries(count);
  Value order = entries.create(
      builder, location,
      entries.binaryWith(Opcode::Mod,
                         readClamped(entries, sorted.keys, entries.index(0)),
                         count));

  auto startOf = [&](InstrId row) {
    return scalars.clamp(readClamped(scalars, sorted.rowStarts, row),
                         count + 1);
  };
  InstrId lo = startOf(indices[0]);
  InstrId hi = startOf(scalars.binaryWith(Opcode::Add, indices[0], 1));
  DType dtype = dag::dtypeOf(op);
  auto valueAt = [&](InstrId position) {
    indices[0] = scalars.clamp(readClamped(scalars, order, position), count);
    return scalars.cast(scalars.read(op.getValues(), indices), dtype);
  };
  InstrId changed = valueAt(scalars.binaryWith(Opcode::Sub, hi, 1));
  if (op.getCombine() == "add") {
    Opcode add = dtype == DType::Bool ? Opcode::Or : Opcode::Add;
    if (sorted.mayRepeat) {
      InstrId position = scalars.var(0, lo, hi);
      changed = scalars.reduce(add, position, valueAt(position));
    }
    changed = scalars.binary(add, old, changed);
  }
  return scalars.select(scalars.binary(Opcode::Lt, lo, hi), changed, old);
}

} // namespace dagplan::fusion
