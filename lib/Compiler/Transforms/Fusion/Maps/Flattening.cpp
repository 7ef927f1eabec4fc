// Compares the flat offsets of reads with those of their readers.

#include "Flattening.h"

#include "dagplan/Compiler/Transforms/Fusion/Grids.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// Whether the read only repeats the array along some of the reader's axes.
bool isBroadcast(const MapBuilder &scalars, Value array, ArrayRef<InstrId> at) {
  int64_t last = -1;
  for (auto [id, extent] : llvm::zip_equal(at, dag::shapeOf(array))) {
    const Instr &index = scalars[id];
    if (extent == 1)
      continue;
    if (index.op != Opcode::Index || scalars.shape()[index.imm] != extent ||
        std::exchange(last, index.imm) >= index.imm)
      return false;
  }
  return true;
}

/// A broadcast does not count, since it reads too little to repay a store.
int64_t countReadsOutOfOrder(dag::MapOp map) {
  MapBuilder scalars(dag::shapeOf(map));
  Indices own = scalars.indices();
  InstrId position = scalars.flatten(own, scalars.shape());
  int64_t count = 0;
  scalars.instantiate(map, own, [&](Value array, ArrayRef<InstrId> at) {
    count += !isBroadcast(scalars, array, at) &&
             scalars.flatten(at, dag::shapeOf(array)) != position;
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
