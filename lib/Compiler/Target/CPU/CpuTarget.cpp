// Takes one CPU kernel from its attribute through LLVM IR to an object file.

#include "CpuTarget.h"

#include "Compiler/Target/Common/ObjectCache.h"
#include "Compiler/Target/LLVM/Backend.h"
#include "KernelFunction.h"

#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

namespace dagplan::codegen {

void CpuTarget::writeHeader(format::Plan &plan) const {
  plan.architecture = host().name;
  plan.cpu = machine().name;
  plan.cpuFeatures = features;
}

std::unique_ptr<llvm::TargetMachine>
CpuTarget::createCodeGenerator(const char *baseline) const {
  llvm::Triple triple(host().name, "unknown", "linux", "gnu");
  std::string error;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, error);
  assert(backend && "the back end is registered");
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, baseline, "", llvm::TargetOptions(), llvm::Reloc::PIC_,
      llvm::CodeModel::Small, llvm::CodeGenOptLevel::Less));
}

CompiledKernel CpuTarget::compile(mlir::Attribute kernel,
                                  const ObjectCache &cache) const {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("kernel", context);
  KernelFunction function(module, machine(), fastMath);
  std::string enabled;
  for (const std::string &feature : features)
    enabled += (enabled.empty() ? "+" : ",+") + feature;
  function.function->addFnAttr("target-features", enabled);
  addAttributes(*function.function);

  if (auto loops = llvm::dyn_cast<plan::LoopKernelAttr>(kernel))
    emitLoopKernel(function, loops);
  else if (auto prefetch = llvm::dyn_cast<plan::PrefetchKernelAttr>(kernel))
    emitPrefetchKernel(function, prefetch);
  else
    emitTransposeKernel(function,
                        llvm::cast<plan::TransposeKernelAttr>(kernel));
  function.builder.CreateRetVoid();

  auto [symbol, object] =
      cache.findOrCompile(*function.function, backendIdentity(), [&] {
        auto held = holdBackendOptions();
        llvm::TargetMachine &generator = codeGenerator();
        module.setTargetTriple(generator.getTargetTriple());
        module.setDataLayout(generator.createDataLayout());
        return generateCode(module, generator,
                            llvm::CodeGenFileType::ObjectFile);
      });
  return {.library = kernelLibraryName,
          .symbol = symbol,
          .object = std::move(object)};
}

} // namespace dagplan::codegen
