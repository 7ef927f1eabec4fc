// Helps to write the entry of an external kernel: a function with the plan's
// ABI that is appended to the kernel's source and calls it. The compiler of
// that source then checks the call against the kernel's real prototype.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::codegen {

struct ExternArgument {
  dag::ParamRole role;
  DType dtype;
  int64_t bytes;
  /// A C expression for the argument's address.
  std::string address;
};

/// Returns the arguments in the order of the kernel's signature. `table` names
/// a C array of their addresses, in which the reads come before the writes.
inline std::vector<ExternArgument> argumentsOf(plan::ExternKernelAttr kernel,
                                               const char *table) {
  auto params = kernel.getSignature().getAsRange<dag::ParamAttr>();
  int64_t nextRead = 0;
  int64_t nextWrite = llvm::count_if(params, [](dag::ParamAttr param) {
    return param.getRole() != dag::ParamRole::Out;
  });
  std::vector<ExternArgument> arguments;
  for (dag::ParamAttr param : params) {
    mlir::RankedTensorType type = param.getArrayType();
    DType dtype =
        dag::dtypeOfElement(type.getElementType()).value_or(DType::Bool);
    int64_t position =
        param.getRole() == dag::ParamRole::Out ? nextWrite++ : nextRead++;
    arguments.push_back({param.getRole(), dtype,
                         type.getNumElements() * itemSize(dtype),
                         concat(table, "[", position, "]")});
  }
  return arguments;
}

/// Returns a C type for `dtype` that needs no header.
inline std::string cType(DType dtype) {
  if (dtype == DType::Bool)
    return "_Bool";
  if (isInteger(dtype))
    return concat(isSigned(dtype) ? "__INT" : "__UINT", 8 * itemSize(dtype),
                  "_TYPE__");
  return concat(realType(dtype) == DType::Float32 ? "float" : "double",
                isComplex(dtype) ? " _Complex" : "");
}

} // namespace dagplan::codegen
