// Wraps the CUDA source of an external kernel in an entry with the plan's ABI.

#include "Compiler/Target/Common/ExternArguments.h"
#include "Toolkit.h"
#include "dagplan/Format/Device.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringExtras.h"

namespace dagplan::codegen {
namespace {

/// The graph's kernel becomes a device function, so that an entry with the
/// plan's ABI can call it, and can read its scalars from device memory.
constexpr const char *prologue = R"(#undef __global__
#define __global__ __device__
#undef __launch_bounds__
#define __launch_bounds__(...)
#line 1 "source"
)";

/// These convert to whatever type the kernel declares for an array or a complex
/// scalar.
constexpr const char *adapters = R"(
struct DagplanArray {
  void *address;
  template <typename T> __device__ operator T *() const { return (T *)address; }
};
template <int Bytes> struct DagplanComplex {
  void *address;
  template <typename T> __device__ operator T() const {
    static_assert(sizeof(T) == Bytes, "a complex scalar of another size");
    return *(T *)address;
  }
};
)";

} // namespace

std::string withCudaEntry(plan::GpuExternKernelAttr version) {
  plan::ExternKernelAttr kernel = version.getCode();
  std::vector<std::string> args;
  for (const auto &[role, dtype, bytes, address] :
       argumentsOf(kernel, "dagplan_launch.arguments")) {
    if (role != dag::ParamRole::Scalar)
      args.push_back(concat("DagplanArray{", address, "}"));
    else if (isComplex(dtype))
      args.push_back(concat("DagplanComplex<", bytes, ">{", address, "}"));
    else
      args.push_back(concat("*(", dtype == DType::Bool ? "bool" : cType(dtype),
                            " *)", address));
  }
  bool byTable = std::ssize(args) > format::maxInlineWords;
  // The launch bounds give a thread as many registers as still let one block
  // run.
  int64_t threads = llvm::product_of(version.getBlock().asArrayRef());
  return concat(
      prologue, kernel.getSource().getValue(), "\n", adapters,
      "struct DagplanLaunch { long first; void *",
      byTable ? "*arguments" : concat("arguments[", args.size(), "]"),
      "; };\nextern \"C\" __attribute__((global, launch_bounds(", threads,
      ", 1))) void ", cudaEntrySymbol, "(DagplanLaunch dagplan_launch) {\n  ",
      kernel.getEntry().getValue(), "(", llvm::join(args, ", "), ");\n}\n");
}

} // namespace dagplan::codegen
