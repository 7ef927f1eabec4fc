// Turns a generated or an external GPU kernel into a PTX file, and on request a
// cubin, and says how to launch it.

#include "NvptxTarget.h"

#include "Compiler/Target/Common/ObjectCache.h"
#include "DeviceFunction.h"
#include "PtxBackend.h"
#include "Toolkit.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

#include "llvm/IR/Module.h"

namespace dagplan::codegen {
namespace {

class NvptxTarget : public Target {
public:
  NvptxTarget(Machine machine, Architecture host, TargetSpec spec)
      : Target(std::move(machine), host), spec(std::move(spec)) {}

  /// The header names no processor. The host runs only external C kernels, and
  /// those are compiled for its baseline.
  void writeHeader(format::Plan &plan) const override {
    plan.gpu = {spec.gpuArch, spec.devices, spec.pageBytes};
  }

  CompiledKernel compile(mlir::Attribute kernel,
                         const ObjectCache &cache) const override {
    Object ptx;
    std::string name;
    format::DeviceKernel launch;
    if (auto generated = llvm::dyn_cast<plan::DeviceKernelAttr>(kernel)) {
      ptx = compileGenerated(generated, cache);
      name = ptx.symbol;
      launch.block = {generated.getThreads(), 1, 1};
      launch.sharedBytes = generated.getThreads() /
                           plan::DeviceKernelAttr::warpSize *
                           generated.getWarpBytes();
    } else {
      auto external = llvm::cast<plan::GpuExternKernelAttr>(kernel);
      ptx = {cudaEntrySymbol, compileCudaSource(external.getCode().getName(),
                                                withCudaEntry(external),
                                                spec.gpuArch, spec.fastMath)};
      name = "extern-" + toHex(hashBytes(ptx.bytes));
      launch.block = external.getBlock().asArrayRef();
      launch.grid = external.getGrid().asArrayRef();
    }
    CompiledKernel result{name + ".ptx", ptx.symbol, launch};
    if (spec.cubins) {
      result.device->cubin = name + ".cubin";
      result.files[name + ".cubin"] = assembleCubin(ptx.bytes, spec.gpuArch);
    }
    result.files[result.library] = std::move(ptx.bytes);
    return result;
  }

private:
  Object compileGenerated(plan::DeviceKernelAttr kernel,
                          const ObjectCache &cache) const {
    const std::string &arch = spec.gpuArch;
    const Gpu &gpu = *machine().gpu;
    // `dagplan emit` can be given IR that was lowered for a later GPU.
    for (plan::SweepAttr sweep : kernel.getSweeps())
      if (sweep.getEffects().contains(plan::SweepAttr::multiply) &&
          !gpu.hasMatrixUnits)
        fail("a kernel was lowered for matrix units, which ", arch, " lacks");
    llvm::LLVMContext context;
    context.setDiscardValueNames(true);
    llvm::Module module("kernel", context);
    module.setDataLayout("e-i64:64-i128:128");
    llvm::Function *function =
        emitDeviceKernel(module, kernel, int(gpu.generation), spec.fastMath);
    std::string libdevice = redirectMathCalls(module) ? readLibdevice() : "";
    return cache.findOrCompile(
        *function, ptxBackendIdentity() + arch + toHex(hashBytes(libdevice)),
        [&] { return compileToPtx(module, arch, libdevice); });
  }

  TargetSpec spec;
};

} // namespace

std::unique_ptr<Target> createNvptxTarget(const TargetSpec &spec,
                                          Architecture host) {
  Machine machine = typicalGpu(computeCapabilityOf(spec.gpuArch));
  machine.name = spec.gpuArch;
  return std::make_unique<NvptxTarget>(machine, host, spec);
}

} // namespace dagplan::codegen
