// Compares the flat offsets of reads with those of their readers.

#include "Flattening.h"

#include "dagplan/Compiler/Transforms/Fusion/Grids.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// A read that is only broadcast along leading or trailing axes counts as in
/// order, since it is cheap to gather.
int64_t countReadsOutOfOrder(dag::MapOp map) {
  MapBuilder scalars(dag::shapeOf(map));
  Indices own = scalars.indices();
  SmallVector<InstrId> positions;
  ArrayRef<InstrId> all = own;
  for (size_t axis = 0; axis <= all.size(); ++axis)
    positions.append({scalars.flatten(all.drop_front(axis),
                                      scalars.shape().drop_front(axis)),
                      scalars.flatten(all.take_front(axis),
                                      scalars.shape().take_front(axis))});
  int64_t count = 0;
  scalars.instantiate(map, own, [&](Value array, ArrayRef<InstrId> at) {
    count += !llvm::is_contained(positions,
                                 scalars.flatten(at, dag::shapeOf(array)));
    return scalars.read(array, at);
  });
  return count;
}

} // namespace

bool readsFlattened(const MapBuilder &scalars, const Instr &read) {
  // A shorter axis is a row's, along which a division costs no vector anything.
  constexpr int64_t minExtent = 1024;
  if (read.args.size() < 2 || scalars[read.args.back()].op != Opcode::Mod)
    return false;
  InstrId dividend = scalars[read.args.back()].args[0];
  dag::LoopSet shared =
      scalars.loopsOf(dividend) & scalars.loopsOf(read.args.end()[-2]);
  if (shared >= dag::levelBit(0))
    return scalars.rangeOf(dividend).hi >= minExtent;
  return shared != 0 && scalars.shape().back() >= minExtent &&
         (shared & dag::axisBit(std::ssize(scalars.shape()) - 1));
}

bool readsOutOfOrder(dag::MapOp map, function_ref<bool(Value)> mayInline) {
  // The search is bounded, since a long chain asks again for each of its maps.
  constexpr size_t maxMaps = 32;
  llvm::SmallSetVector<Value, maxMaps> maps;
  maps.insert(map);
  // Short lines are slow to store, so they gain only if they save many gathers.
  int64_t allowed = dag::shapeOf(map).back() >= minCutExtent ? 0 : 2;
  for (size_t k = 0; k < std::min(maps.size(), maxMaps); ++k) {
    auto next = maps[k].getDefiningOp<dag::MapOp>();
    allowed -= countReadsOutOfOrder(next);
    if (allowed < 0)
      return true;
    maps.insert_range(llvm::make_filter_range(next.getInputs(), mayInline));
  }
  return false;
}

} // namespace dagplan::fusion
