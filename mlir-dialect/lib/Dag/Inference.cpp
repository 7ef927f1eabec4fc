// Describes values and attributes to the rules, and looks up the results of
// calls.

#include "dagplan/Dialect/Dag/Inference.h"

#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::dag {

rules::TypeRef typeOf(Value value) { return {dtypeOf(value), shapeOf(value)}; }

SmallVector<rules::TypeRef, 8> typesOf(ValueRange values) {
  return llvm::map_to_vector<8>(values, typeOf);
}

RankedTensorType tensorType(MLIRContext *context,
                            const rules::ArrayType &type) {
  return RankedTensorType::get({type.shape.begin(), type.shape.end()},
                               elementType(context, type.dtype));
}

std::optional<unsigned> indexOperand(Attribute entry) {
  auto string = dyn_cast<StringAttr>(entry);
  StringRef text = string ? string.getValue() : "";
  unsigned position = 0;
  if (!text.consume_front("$") || text.getAsInteger(10, position))
    return std::nullopt;
  return position;
}

SmallVector<rules::IndexEntry, 8> indexEntries(ArrayAttr index) {
  return llvm::map_to_vector<8>(
      index, [](Attribute entry) -> rules::IndexEntry {
        if (auto slice = dyn_cast<DenseI64ArrayAttr>(entry))
          return slice.size() == 3 ? rules::Slice{slice[0], slice[1], slice[2]}
                                   : rules::Slice{.step = 0};
        if (auto integer = dyn_cast<IntegerAttr>(entry);
            integer && integer.getType().isSignlessInteger(64))
          return integer.getInt();
        return rules::IndexArray{indexOperand(entry).value_or(0)};
      });
}

RankedTensorType inferResult(Operation *callee, StringRef name) {
  SmallVector<StringRef> names;
  if (auto kernel = dyn_cast<KernelOp>(callee)) {
    for (auto param : kernel.getParams().getAsRange<ParamAttr>()) {
      if (param.getRole() != ParamRole::Out)
        continue;
      if (param.getName() == name)
        return param.getArrayType();
      names.push_back(param.getName());
    }
  } else {
    OutputsOp outputs = cast<FunctionOp>(callee).getOutputs();
    for (auto [output, value] :
         llvm::zip(outputs.getNames().getAsValueRange<StringAttr>(),
                   outputs.getValues())) {
      if (output == name)
        return cast<RankedTensorType>(value.getType());
      names.push_back(output);
    }
  }
  fail("the call has no result '", name, "', only [", llvm::join(names, ", "),
       "]");
}

} // namespace dagplan::dag
