#include "ExternEntry.h"

#include "dagplan/Format/Device.h"
#include "dagplan/Format/ExternSymbol.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringExtras.h"

namespace dagplan::codegen {
namespace {

using dag::ParamRole;

struct Argument {
  ParamRole role;
  DType dtype;
  int64_t bytes;
  /// An expression for where it lies.
  std::string address;
};

/// In the order of the signature. The array `table` has the reads first.
std::vector<Argument> argumentsOf(plan::ExternKernelAttr kernel,
                                  const char *table) {
  auto params = kernel.getSignature().getAsRange<dag::ParamAttr>();
  int64_t nextRead = 0;
  int64_t nextWrite = llvm::count_if(params, [](dag::ParamAttr param) {
    return param.getRole() != ParamRole::Out;
  });
  std::vector<Argument> arguments;
  for (dag::ParamAttr param : params) {
    mlir::RankedTensorType type = param.getArrayType();
    DType dtype =
        dag::dtypeOfElement(type.getElementType()).value_or(DType::Bool);
    int64_t position =
        param.getRole() == ParamRole::Out ? nextWrite++ : nextRead++;
    arguments.push_back({param.getRole(), dtype,
                         type.getNumElements() * itemSize(dtype),
                         concat(table, "[", position, "]")});
  }
  return arguments;
}

std::string cType(DType dtype) {
  if (dtype == DType::Bool)
    return "_Bool";
  if (isInteger(dtype))
    return concat(isSigned(dtype) ? "__INT" : "__UINT", 8 * itemSize(dtype),
                  "_TYPE__");
  return concat(realType(dtype) == DType::Float32 ? "float" : "double",
                isComplex(dtype) ? " _Complex" : "");
}

/// The graph's kernel becomes a device function, so that an entry with the
/// plan's ABI can call it, and can read its scalars from device memory.
constexpr const char *prologue = R"(#undef __global__
#define __global__ __device__
#undef __launch_bounds__
#define __launch_bounds__(...)
#line 1 "source"
)";

/// A complex scalar, like an array, takes the type that the kernel declares.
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

std::string cEntrySymbol(plan::ExternKernelAttr kernel) {
  // The importer puts the rank and a dot before it.
  llvm::StringRef name = kernel.getName().getValue().split('.').second;
  bool fits = !name.empty() && llvm::all_of(name, [](char c) {
    return llvm::isAlnum(c) || c == '_';
  });
  return concat(format::externSymbolPrefix,
                fits ? name : kernel.getEntry().getValue());
}

std::string withCEntry(plan::ExternKernelAttr kernel) {
  std::string zeroing;
  std::vector<std::string> args;
  for (const auto &[role, dtype, bytes, address] :
       argumentsOf(kernel, "dagplan_args")) {
    if (role == ParamRole::Out)
      zeroing +=
          concat("  __builtin_memset(", address, ", 0, ", bytes, "UL);\n");
    args.push_back(role == ParamRole::Scalar
                       ? concat("*(", cType(dtype), " *)", address)
                       : address);
  }
  return concat(kernel.getSource().getValue(),
                "\n\n__attribute__((visibility(\"default\"))) void ",
                cEntrySymbol(kernel),
                "(void *const *dagplan_args, char *dagplan_scratch, long "
                "dagplan_tile) {\n",
                zeroing, "  ", kernel.getEntry().getValue(), "(",
                llvm::join(args, ", "), ");\n}\n");
}

std::string withCudaEntry(plan::CudaKernelAttr version) {
  plan::ExternKernelAttr kernel = version.getCode();
  std::vector<std::string> args;
  for (const auto &[role, dtype, bytes, address] :
       argumentsOf(kernel, "dagplan_words.arguments")) {
    if (role != ParamRole::Scalar)
      args.push_back(concat("DagplanArray{", address, "}"));
    else if (isComplex(dtype))
      args.push_back(concat("DagplanComplex<", bytes, ">{", address, "}"));
    else
      args.push_back(concat("*(", dtype == DType::Bool ? "bool" : cType(dtype),
                            " *)", address));
  }
  bool byTable = std::ssize(args) > format::maxInlineWords;
  // The bounds give a thread all registers that still let one block run.
  int64_t threads = llvm::product_of(version.getBlock().asArrayRef());
  return concat(
      prologue, kernel.getSource().getValue(), "\n", adapters,
      "struct DagplanWords { long first; void *",
      byTable ? "*arguments" : concat("arguments[", args.size(), "]"),
      "; };\nextern \"C\" __attribute__((global, launch_bounds(", threads,
      ", 1))) void ", cudaEntrySymbol, "(DagplanWords dagplan_words) {\n  ",
      kernel.getEntry().getValue(), "(", llvm::join(args, ", "), ");\n}\n");
}

} // namespace dagplan::codegen
