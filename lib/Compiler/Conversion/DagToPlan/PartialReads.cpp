// Bounds the elements that a read reaches without evaluating its indices. An
// index is a function of loop variables and of entries of tables, so it has at
// most as many values as those have together.

#include "PartialReads.h"

#include "dagplan/Compiler/Transforms/Fusion/Constants.h"

#include "llvm/ADT/BitVector.h"

#include <map>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

double lengthOf(scalar::Range range) {
  return std::max(double(range.hi) - double(range.lo) + 1, 0.0);
}

/// Returns the indices that `index` may take on an axis of this extent.
scalar::Range rangeOnAxis(const MapBuilder &scalars, InstrId index,
                          int64_t extent) {
  scalar::Range range = scalars.rangeOf(index);
  return {std::max<int64_t>(range.lo, 0), std::min(range.hi, extent - 1)};
}

/// Multiplies the counts of the instructions that `roots` depend on. The search
/// stops at loop variables, and at reads if `stopsAtReads`.
double combinations(const MapBuilder &scalars, ArrayRef<InstrId> roots,
                    ArrayRef<double> counts, bool stopsAtReads) {
  double product = 1;
  auto stack = llvm::to_vector(roots);
  llvm::SmallDenseSet<InstrId, 16> seen;
  while (!stack.empty()) {
    InstrId id = stack.pop_back_val();
    if (!seen.insert(id).second)
      continue;
    Opcode op = scalars[id].op;
    if (op == Opcode::Index || op == Opcode::Var ||
        (op == Opcode::At && stopsAtReads))
      product *= counts[id];
    else
      llvm::append_range(stack, scalars[id].args);
  }
  return product;
}

double countPlaces(const MapBuilder &scalars, const Instr &read,
                   ArrayRef<double> counts) {
  double byAxes = 1;
  for (auto [index, extent] :
       llvm::zip_equal(read.args, dag::shapeOf(scalars.arrayOf(read))))
    byAxes *=
        std::min(lengthOf(rangeOnAxis(scalars, index, extent)),
                 combinations(scalars, index, counts, /*stopsAtReads=*/true));
  return std::min(
      {byAxes, combinations(scalars, read.args, counts, /*stopsAtReads=*/true),
       combinations(scalars, read.args, counts, /*stopsAtReads=*/false)});
}

/// What several reads reach of one array.
struct Reach {
  /// The sum of their places, and the box that holds all of them.
  double places = 0;
  SmallVector<scalar::Range, 4> box;

  void add(const MapBuilder &scalars, const Instr &read,
           ArrayRef<double> counts) {
    ArrayRef<int64_t> shape = dag::shapeOf(scalars.arrayOf(read));
    places += countPlaces(scalars, read, counts);
    box.resize(shape.size(), {INT64_MAX, 0});
    for (auto [side, index, extent] : llvm::zip_equal(box, read.args, shape)) {
      scalar::Range range = rangeOnAxis(scalars, index, extent);
      side = {std::min(side.lo, range.lo), std::max(side.hi, range.hi)};
    }
  }

  double elements() const {
    return std::min(places,
                    llvm::product_of(llvm::map_range(box, lengthOf), 1.0));
  }
};

} // namespace

double PartialReads::distinctEntries(Value table) {
  std::optional<scalar::ConstantArray> data = constantArray(table);
  int64_t size = dag::sizeOf(table);
  if (!data || isInexact(data->dtype))
    return double(size);
  auto [known, isNew] = entriesOfTables.try_emplace(
      table.getDefiningOp<dag::ConstantOp>().getData());
  if (!isNew)
    return known->second;
  // Entries that are large or negative are rare, and all count as different.
  llvm::BitVector isTaken;
  constexpr int64_t maxTracked = 1 << 28;
  for (int64_t k = 0; k < size; ++k) {
    int64_t entry = data->element(k);
    bool isTracked = entry >= 0 && entry < maxTracked;
    if (isTracked && entry >= isTaken.size())
      isTaken.resize(2 * entry + 1);
    known->second += !isTracked || !isTaken.test(entry) ? 1 : 0;
    if (isTracked)
      isTaken.set(entry);
  }
  return known->second;
}

SmallVector<double> PartialReads::countValues(const MapBuilder &scalars) {
  SmallVector<double> counts(scalars.size());
  for (InstrId id = 0; id < counts.size(); ++id) {
    const Instr &instr = scalars[id];
    counts[id] = instr.op == Opcode::At
                     ? std::min(countPlaces(scalars, instr, counts),
                                distinctEntries(scalars.arrayOf(instr)))
                     : lengthOf(scalars.rangeOf(id));
  }
  return counts;
}

llvm::SmallDenseMap<Value, double>
PartialReads::countElements(ArrayRef<dag::MapOp> maps) {
  // Most reads are elementwise or broadcast, and so reach all of their array.
  DenseSet<Value> whole;
  Operation *group = maps[0]->getParentOp();
  auto isOpen = [&](Value array) {
    return array.getDefiningOp()->getParentOp() != group &&
           !whole.contains(array);
  };
  for (dag::MapOp map : maps)
    for (const Instr &instr : exprOf(map).instrs)
      if (instr.op == Opcode::Operand && isOpen(map->getOperand(instr.imm)))
        whole.insert(map->getOperand(instr.imm));

  // Maps of one shape share a builder, so that a repeated read counts once.
  std::map<Shape, MapBuilder> builders;
  for (dag::MapOp map : maps)
    if (ArrayRef<int64_t> shape = dag::shapeOf(map);
        llvm::any_of(map.getInputs(), isOpen)) {
      MapBuilder &scalars =
          builders.try_emplace(Shape(shape), shape).first->second;
      scalars.instantiate(map, scalars.indices());
    }
  DenseMap<Value, Reach> reaches;
  for (const auto &[shape, scalars] : builders) {
    SmallVector<double> counts = countValues(scalars);
    for (InstrId id = 0; id < scalars.size(); ++id)
      if (const Instr &read = scalars[id];
          read.op == Opcode::At && isOpen(scalars.arrayOf(read)))
        reaches[scalars.arrayOf(read)].add(scalars, read, counts);
  }
  llvm::SmallDenseMap<Value, double> elements;
  for (const auto &[array, reach] : reaches)
    if (reach.elements() < double(dag::sizeOf(array)))
      elements[array] = reach.elements();
  return elements;
}

void PartialReads::markGroups(ArrayRef<plan::GroupOp> groups,
                              ArrayRef<dag::MapOp> maps,
                              const Buffers &buffers) {
  llvm::SmallDenseMap<Value, int64_t> unread;
  for (auto [array, elements] : countElements(maps)) {
    int64_t bytes = (dag::sizeOf(array) - int64_t(elements)) *
                    itemSize(dag::dtypeOf(array));
    if (const Bundle *bundle = buffers.bundleOf(array))
      unread[bundle->buffer] += bytes;
    else if (Value buffer = buffers.findDense(array))
      unread[buffer] = bytes;
  }
  if (unread.empty())
    return;
  for (plan::GroupOp group : groups) {
    llvm::SmallDenseSet<Value> read, whole;
    for (auto launch : group.getOps<plan::LaunchOp>()) {
      if (isa<plan::PrefetchKernelAttr>(launch.getKernel()))
        continue;
      // A transpose loads whole rows, whatever the maps need of them.
      (isa<plan::TransposeKernelAttr>(launch.getKernel()) ? whole : read)
          .insert_range(launch.getReads());
      whole.insert_range(launch.getWrites());
    }
    int64_t bytes = 0;
    for (Value buffer : read)
      bytes += whole.contains(buffer) ? 0 : unread.lookup(buffer);
    if (bytes > 0)
      group.setUntouchedBytes(bytes);
  }
}

} // namespace dagplan::conversion
