#include "CompileCuda.h"

#include "Compiler/Target/LLVM/ExternEntry.h"
#include "DeviceFunction.h"
#include "PtxBackend.h"
#include "Toolkit.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

#include "llvm/IR/Module.h"

namespace dagplan::codegen {
namespace {

Object compileGenerated(plan::DeviceKernelAttr kernel, const GpuTarget &gpu,
                        const ObjectCache &cache) {
  const std::string &arch = gpu.arch;
  int capability = computeCapabilityOf(arch);
  for (plan::SweepAttr sweep : kernel.getSweeps())
    if (sweep.getEffects().contains(plan::SweepAttr::multiply) &&
        capability < 80)
      fail("a kernel was lowered for matrix units, which ", arch, " lacks");
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("kernel", context);
  module.setDataLayout("e-i64:64-i128:128");
  llvm::Function *function =
      emitDeviceKernel(module, kernel, capability, gpu.fastMath);
  std::string libdevice = redirectMathCalls(module) ? readLibdevice() : "";
  return cache.findOrCompile(
      *function, ptxBackendIdentity() + arch + toHex(hashBytes(libdevice)),
      [&] { return compileToPtx(module, arch, libdevice); });
}

} // namespace

KernelFiles compileCudaKernel(mlir::Attribute kernel, const GpuTarget &gpu,
                              const ObjectCache &cache) {
  Object ptx;
  std::string name;
  format::DeviceKernel launch;
  if (auto generated = llvm::dyn_cast<plan::DeviceKernelAttr>(kernel)) {
    ptx = compileGenerated(generated, gpu, cache);
    name = ptx.symbol;
    launch.block = {generated.getThreads(), 1, 1};
    launch.sharedBytes = generated.getThreads() /
                         plan::DeviceKernelAttr::warpSize *
                         generated.getWarpBytes();
  } else {
    auto external = llvm::cast<plan::CudaKernelAttr>(kernel);
    ptx = {cudaEntrySymbol, compileCudaSource(external.getCode().getName(),
                                              withCudaEntry(external), gpu)};
    name = "extern-" + toHex(hashBytes(ptx.bytes));
    launch.block = external.getBlock().asArrayRef();
    launch.grid = external.getGrid().asArrayRef();
  }
  KernelFiles files;
  if (gpu.cubins) {
    launch.cubin = name + ".cubin";
    files.contents[launch.cubin] = assembleCubin(ptx.bytes, gpu.arch);
  }
  files.kernel = {name + ".ptx", ptx.symbol, launch};
  files.contents[files.kernel.library] = std::move(ptx.bytes);
  return files;
}

} // namespace dagplan::codegen
