// Declares what the targets of all CPUs share: the emitters of their kernels,
// and the linker.

#pragma once

#include "dagplan/Compiler/Target/Target.h"

#include "llvm/ADT/ArrayRef.h"

#include <filesystem>

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace dagplan::codegen {

/// The shared library that holds all generated CPU kernels of a plan.
constexpr const char *kernelLibraryName = "kernels.so";

class CpuTarget : public Target {
public:
  /// `features` are LLVM's names for the instruction sets that kernels may use.
  CpuTarget(Machine machine, std::vector<std::string> features, bool fastMath)
      : Target(std::move(machine)), features(std::move(features)),
        fastMath(fastMath) {}

  void writeHeader(format::Plan &plan) const final;
  CompiledKernel compile(mlir::Attribute kernel,
                         const ObjectCache &cache) const final;

private:
  /// Adds the attributes that select and tune for this processor. They are part
  /// of the kernel's key in the cache, so they must tell processors apart.
  virtual void addAttributes(llvm::Function &kernel) const = 0;
  /// Returns a code generator that only the calling thread uses.
  virtual llvm::TargetMachine &codeGenerator() const = 0;

  std::vector<std::string> features;
  bool fastMath;
};

/// Links the object files among `kernels`, if there are any, into the kernel
/// library in `folder`. Throws an Error.
void linkKernels(llvm::ArrayRef<CompiledKernel> kernels,
                 const std::filesystem::path &folder);

} // namespace dagplan::codegen
