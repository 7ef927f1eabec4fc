// Spreads the compilation of a plan's kernels over all cores, and writes and
// links the results.

#include "dagplan/Compiler/Target/Compile.h"

#include "Compiler/Target/CPU/ExternKernel.h"
#include "Compiler/Target/CPU/LinkKernels.h"
#include "Compiler/Target/Common/ObjectCache.h"
#include "dagplan/Support/Files.h"

#include "mlir/IR/Threading.h"
#include "llvm/ADT/Sequence.h"

namespace dagplan::codegen {
namespace {

/// Returns a measure of how long a kernel takes to compile.
size_t instructionCount(mlir::Attribute kernel) {
  size_t count = 0;
  if (auto loops = llvm::dyn_cast<plan::LoopKernelAttr>(kernel))
    for (plan::NestAttr nest : loops.getNests())
      count += nest.getBody().getValue().instrs.size();
  if (auto device = llvm::dyn_cast<plan::DeviceKernelAttr>(kernel))
    for (plan::SweepAttr sweep : device.getSweeps())
      count += sweep.getBody().getValue().instrs.size();
  return count;
}

} // namespace

void compileKernels(llvm::ArrayRef<mlir::Attribute> kernels,
                    const Target &target, bool useCache,
                    const std::filesystem::path &folder, format::Plan &plan) {
  target.writeHeader(plan);
  if (kernels.empty())
    return;
  // The longest kernels start first, so that the threads finish together.
  auto order = llvm::to_vector(llvm::seq(kernels.size()));
  llvm::sort(order, [&](size_t a, size_t b) {
    return instructionCount(kernels[a]) > instructionCount(kernels[b]);
  });
  ObjectCache cache(useCache);
  std::vector<CompiledKernel> results(kernels.size());
  // An exception must not pass through MLIR's frames.
  std::vector<std::exception_ptr> errors(kernels.size());
  mlir::parallelForEach(kernels[0].getContext(), order, [&](size_t k) {
    try {
      // An external C kernel runs on the host, whatever the target.
      auto external = llvm::dyn_cast<plan::ExternKernelAttr>(kernels[k]);
      results[k] = external
                       ? compileExternKernel(external, target.host(), cache)
                       : target.compile(kernels[k], cache);
    } catch (...) {
      errors[k] = std::current_exception();
    }
  });
  for (const std::exception_ptr &error : errors)
    if (error)
      std::rethrow_exception(error);
  cache.prune();
  linkKernels(results, target.host(), folder);
  for (auto [kernel, result] : llvm::zip_equal(plan.kernels, results)) {
    for (const auto &[name, bytes] : result.files)
      writeFile(folder / name, bytes);
    kernel.library = result.library;
    kernel.symbol = result.symbol;
    kernel.device = result.device;
    if (!kernel.device)
      plan.architecture = target.host().name;
  }
}

} // namespace dagplan::codegen
