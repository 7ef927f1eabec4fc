// Lists the targets. No other file outside a target's folder names one.

#include "dagplan/Compiler/Target/Registry.h"

#include "Compiler/Target/LLVM/Backend.h"
#include "Compiler/Target/NVPTX/NvptxTarget.h"
#include "Compiler/Target/X86/X86Target.h"
#include "dagplan/Support/Error.h"

namespace dagplan::codegen {
namespace {

struct RegisteredTarget {
  bool isGpu;
  /// Throws an Error if `spec` names no machine of this target.
  std::unique_ptr<Target> (*create)(const TargetSpec &spec);
};

constexpr std::array registry{
    RegisteredTarget{/*isGpu=*/false, createX86Target},
    RegisteredTarget{/*isGpu=*/true, createNvptxTarget},
};

/// Returns the first CPU or GPU target that knows the machine. If none does,
/// throws the error of the first.
std::unique_ptr<Target> createFirst(bool isGpu, const TargetSpec &spec) {
  std::exception_ptr refusal;
  for (const RegisteredTarget &row : registry)
    try {
      if (row.isGpu == isGpu)
        return row.create(spec);
    } catch (const Error &) {
      if (!refusal)
        refusal = std::current_exception();
    }
  assert(refusal && "the registry has a target of each kind");
  std::rethrow_exception(refusal);
}

} // namespace

std::unique_ptr<Target> createTarget(const TargetSpec &spec) {
  // An unknown processor is an error even in a plan for a GPU.
  std::unique_ptr<Target> cpu = createFirst(/*isGpu=*/false, spec);
  if (spec.target == gpuTargetName)
    return createFirst(/*isGpu=*/true, spec);
  return cpu;
}

llvm::ArrayRef<const char *> backendOptions() {
  static constexpr std::array options{
      "dagplan",
      // Kernels arrive with their addresses reduced and in a good order, so
      // these passes would only take time.
      "-disable-lsr", "-enable-misched=false", "-disable-cgp",
      // nvcc sets this too. Without it, libdevice's hypotf takes an approximate
      // square root.
      "-nvvm-reflect-add=__CUDA_PREC_SQRT=1"};
  return options;
}

} // namespace dagplan::codegen
