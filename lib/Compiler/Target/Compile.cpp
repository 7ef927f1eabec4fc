#include "dagplan/Compiler/Target/Compile.h"

#include "NVPTX/CompileCuda.h"
#include "X86/Backend.h"
#include "X86/ExternKernel.h"
#include "X86/Kernels.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"
#include "LLVM/ObjectCache.h"

#include "mlir/IR/Threading.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Module.h"

#include <map>

namespace dagplan::codegen {
namespace {

constexpr const char *libraryName = "kernels.so";

Object compile(mlir::Attribute kernel, const Target &target,
               const ObjectCache &cache) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("kernel", context);
  KernelFunction function(module, target);
  if (auto loops = llvm::dyn_cast<plan::LoopKernelAttr>(kernel))
    emitLoopKernel(function, loops);
  else if (auto prefetch = llvm::dyn_cast<plan::PrefetchKernelAttr>(kernel))
    emitPrefetchKernel(function, prefetch);
  else
    emitTransposeKernel(function,
                        llvm::cast<plan::TransposeKernelAttr>(kernel));
  function.builder.CreateRetVoid();
  // The module names the processor too.
  return cache.findOrCompile(*function.function, backendIdentity(),
                             [&] { return compileToObject(module); });
}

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

/// In the order of their hashes. Two kernels may have come out as one code.
void link(llvm::ArrayRef<Object> objects,
          const std::filesystem::path &library) {
  std::map<std::string, const std::string *> distinct;
  for (const Object &object : objects)
    if (!object.symbol.empty())
      distinct.emplace(object.symbol, &object.bytes);
  if (distinct.empty())
    return;
  TemporaryFolder work;
  std::vector<std::string> files;
  for (const auto &[symbol, bytes] : distinct)
    writeFile(files.emplace_back(work.path() / (symbol + ".o")), *bytes);
  linkLibrary(files, library);
}

} // namespace

std::vector<CompiledKernel>
compileKernels(llvm::ArrayRef<mlir::Attribute> kernels, const Target &target,
               const std::optional<std::filesystem::path> &cacheFolder,
               const std::filesystem::path &folder, const GpuTarget &gpu) {
  if (kernels.empty())
    return {};
  std::vector<KernelFiles> results(kernels.size());
  auto order = llvm::to_vector(llvm::seq(kernels.size()));
  // The longest first, so that the threads finish together.
  llvm::sort(order, [&](size_t a, size_t b) {
    return instructionCount(kernels[a]) > instructionCount(kernels[b]);
  });
  ObjectCache cache(cacheFolder);
  std::vector<Object> objects(kernels.size());
  std::vector<std::exception_ptr> faults(kernels.size());
  mlir::parallelForEach(kernels[0].getContext(), order, [&](size_t k) {
    try {
      if (auto external = llvm::dyn_cast<plan::ExternKernelAttr>(kernels[k])) {
        results[k] = compileExternKernel(external, cache);
      } else if (llvm::isa<plan::DeviceKernelAttr, plan::CudaKernelAttr>(
                     kernels[k])) {
        results[k] = compileCudaKernel(kernels[k], gpu, cache);
      } else {
        objects[k] = compile(kernels[k], target, cache);
        results[k].kernel = {libraryName, objects[k].symbol};
      }
    } catch (...) {
      faults[k] = std::current_exception();
    }
  });
  for (const std::exception_ptr &fault : faults)
    if (fault)
      std::rethrow_exception(fault);
  cache.prune();
  link(objects, folder / libraryName);
  std::vector<CompiledKernel> compiled;
  for (KernelFiles &result : results) {
    for (const auto &[name, bytes] : result.contents)
      writeFile(folder / name, bytes);
    compiled.push_back(std::move(result.kernel));
  }
  return compiled;
}

} // namespace dagplan::codegen
