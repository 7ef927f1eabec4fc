#include "dagplan/Dialect/Dag/Einsum.h"
#include "Fault.h"

#include "dagplan/Dialect/Dag/Inference.h"
#include "dagplan/Dialect/Dag/Promotion.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

using Extents = llvm::SmallDenseMap<char, int64_t, 16>;

llvm::Error addExtents(size_t position, StringRef labels,
                       ArrayRef<int64_t> shape, Extents &extents) {
  if (!llvm::all_of(labels, llvm::isAlpha) || labels.size() != shape.size())
    return fault("operand {0} has shape {1}, and needs one letter for each "
                 "axis, but the spec has '{2}'",
                 position, describeShape(shape), labels);
  for (auto [label, extent] : llvm::zip(labels, shape)) {
    int64_t &known = extents.try_emplace(label, extent).first->second;
    // A diagonal does not broadcast.
    bool diagonalDiffers = shape[labels.find(label)] != extent;
    if (diagonalDiffers || (known != extent && known != 1 && extent != 1))
      return fault("'{0}' has extent {1} in operand {2}, but {3} before", label,
                   extent, position,
                   diagonalDiffers ? shape[labels.find(label)] : known);
    if (known == 1)
      known = extent;
  }
  return llvm::Error::success();
}

} // namespace

EinsumLabels parseEinsumSpec(StringRef spec) {
  EinsumLabels labels;
  auto [operands, result] = spec.split("->");
  operands.split(labels.operands, ',');
  labels.result = result;
  return labels;
}

Inferred inferEinsum(ValueRange inputs, StringRef spec) {
  EinsumLabels labels = parseEinsumSpec(spec);
  if (!spec.contains("->"))
    return fault("the spec '{0}' has no '->'", spec);
  if (labels.operands.size() != inputs.size())
    return fault("the spec '{0}' is for {1} operands, but there are {2}", spec,
                 labels.operands.size(), inputs.size());
  Extents extents;
  for (auto [k, input] : llvm::enumerate(inputs))
    if (auto error = addExtents(k, labels.operands[k], shapeOf(input), extents))
      return error;

  SmallVector<int64_t> shape;
  for (char label : labels.result) {
    if (!llvm::isAlpha(label) || !extents.contains(label) ||
        labels.result.count(label) > 1)
      return fault("the result's '{0}' in '{1}' is repeated or in no operand",
                   label, spec);
    shape.push_back(extents.at(label));
  }
  if (extents.size() > shape.size() + maxReductionLevels)
    return fault("an einsum sums over at most {0} letters", maxReductionLevels);
  return arrayType(inputs.front().getContext(), shape,
                   resultType(llvm::map_to_vector(inputs, dtypeOf)));
}

} // namespace dagplan::dag
