// Recognizes grids and the reads of stencils, so that early passes know where
// a wavefront will make it cheap to store a value.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Dialect/Dag/Expr.h"

#include "llvm/ADT/STLExtras.h"

namespace dagplan::fusion {

/// A shorter axis is more likely to number a grid's fields than its points.
constexpr int64_t minGridExtent = 32;
/// A wavefront cuts no shorter axis, and needs planes of this many elements.
constexpr int64_t minCutExtent = 16, minPlaneElements = 64;

/// Returns the axis that divides an array into planes that are large enough. It
/// is the first long axis, or failing that the first that can be cut at all.
inline std::optional<int64_t> planeAxisOf(llvm::ArrayRef<int64_t> shape) {
  for (int64_t least : {minGridExtent, minCutExtent})
    if (auto rest =
            shape.drop_while([&](int64_t extent) { return extent < least; });
        !rest.empty() &&
        llvm::product_of(rest.drop_front()) >= minPlaneElements)
      return std::ssize(shape) - std::ssize(rest);
  return std::nullopt;
}

/// Whether a CPU is likely to keep a stored array of this shape out of main
/// memory, either whole or in a wavefront's ring. A tight budget, which is what
/// raises `storeCost`, rules out wavefronts and makes every array dear.
inline bool isCheapToStore(llvm::ArrayRef<int64_t> shape,
                           const codegen::Machine &machine, double storeCost) {
  return !machine.gpu && storeCost == 1 &&
         (planeAxisOf(shape) ||
          llvm::product_of(shape) <= 8 * machine.caches.residentElements());
}

/// Returns what is left of an index without the constants that shift it, clamp
/// it or wrap it around. `instrs` is an expression or a builder of one.
const dag::Instr &withoutShifts(const auto &instrs, dag::InstrId index) {
  using enum dag::Opcode;
  while (llvm::is_contained({Add, Min, Max, Mod}, instrs[index].op) &&
         instrs[instrs[index].args[1]].op == Const)
    index = instrs[index].args[0];
  return instrs[index];
}

} // namespace dagplan::fusion
