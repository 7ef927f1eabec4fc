// Describes the AArch64 processors, and sets LLVM up for them. Kernels use
// NEON, which all of them have, so a processor's name only tunes the code.

#include "AArch64Target.h"

#include "Compiler/Target/CPU/CpuTarget.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace llvm;

namespace dagplan::codegen {
namespace {

/// LLVM's name for no processor in particular does not say which architecture
/// is meant, so `--cpu` and plans have another.
constexpr const char *untunedInLlvm = "generic", *untuned = "aarch64";

class AArch64Target : public CpuTarget {
public:
  using CpuTarget::CpuTarget;

private:
  void addAttributes(Function &kernel) const override {
    kernel.addFnAttr("target-cpu", untunedInLlvm);
    if (machine().name != untuned)
      kernel.addFnAttr("tune-cpu", AArch64::resolveCPUAlias(machine().name));
  }

  TargetMachine &codeGenerator() const override {
    static std::once_flag registered;
    std::call_once(registered, [] {
      LLVMInitializeAArch64TargetInfo();
      LLVMInitializeAArch64Target();
      LLVMInitializeAArch64TargetMC();
      LLVMInitializeAArch64AsmPrinter();
    });
    // A thread keeps its generator, which caches the tables of each processor.
    thread_local auto generator = createCodeGenerator(untunedInLlvm);
    return *generator;
  }
};

SmallVector<StringRef> aarch64Processors() {
  SmallVector<StringRef> names;
  AArch64::fillValidCPUArchList(names);
  llvm::replace(names, StringRef(untunedInLlvm), StringRef(untuned));
  return names;
}

std::unique_ptr<Target> createAArch64Target(const TargetSpec &spec) {
  std::string name =
      spec.cpu == "native" ? sys::getHostCPUName().str() : spec.cpu;
  // The caches of Arm's server cores are no smaller than the default ones.
  Machine machine{.name = name == untunedInLlvm ? untuned : name,
                  .vectorBytes = 16,
                  .vectorRegisters = 32,
                  .hasFma = true};
  return std::make_unique<AArch64Target>(machine, aarch64Family.architecture,
                                         std::vector<std::string>{"neon"},
                                         spec.fastMath);
}

} // namespace

const CpuFamily aarch64Family{
    {"aarch64", "aarch64linux"}, aarch64Processors, createAArch64Target};

} // namespace dagplan::codegen
