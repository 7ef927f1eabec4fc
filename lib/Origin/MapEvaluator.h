// Evaluates a map, and passes the origins of NaNs and infinities from operands
// to exactly those results that they spoil.

#pragma once

#include "Values.h"
#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan::origin {

/// Returns, for each operand, whether the map takes indices or bounds from it.
std::vector<bool> findIndexOperands(dag::MapOp map);

/// Returns the elements of each operand that the `selection` of the map reads.
/// `indexArrays` has the index operands, whole, and null for the others.
std::vector<Selection> findReads(dag::MapOp map, const Selection &selection,
                                 llvm::ArrayRef<ValuesRef> indexArrays);

/// The operands must have what `findReads` selects. `here` is the origin of the
/// values that the map itself makes not finite.
ValuesRef evaluateMap(dag::MapOp map, const Selection &selection,
                      llvm::ArrayRef<ValuesRef> operands, Origin here);

/// The scalar operation at which a value stopped being finite.
struct Event {
  /// A text such as "sqrt(-1.0) gave nan".
  std::string text;
  /// The values of the variables of the reductions around it, outermost first.
  std::vector<int64_t> terms;
  /// If an operand was an intended infinity, this is where that came from.
  std::optional<Origin> infinity;
};

/// `origin` must be one that `evaluateMap` has given to an element of its own.
Event explainElement(dag::MapOp map, llvm::ArrayRef<ValuesRef> operands,
                     Origin origin);

} // namespace dagplan::origin
