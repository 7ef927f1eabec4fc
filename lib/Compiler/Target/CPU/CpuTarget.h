// Declares what the targets of all CPUs share: the emitters of their kernels,
// and the code generator.

#pragma once

#include "dagplan/Compiler/Target/Target.h"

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
  CpuTarget(Machine machine, Architecture architecture,
            std::vector<std::string> features, bool fastMath)
      : Target(std::move(machine), architecture), features(std::move(features)),
        fastMath(fastMath) {}

  void writeHeader(format::Plan &plan) const final;
  CompiledKernel compile(mlir::Attribute kernel,
                         const ObjectCache &cache) const final;

protected:
  /// Makes a code generator for Linux on this architecture, whose back end must
  /// have been registered with LLVM.
  std::unique_ptr<llvm::TargetMachine>
  createCodeGenerator(const char *baseline) const;

private:
  /// Adds the attributes that select and tune for this processor. They are part
  /// of the kernel's key in the cache, so they must tell processors apart.
  virtual void addAttributes(llvm::Function &kernel) const = 0;
  /// Returns a code generator that only the calling thread uses.
  virtual llvm::TargetMachine &codeGenerator() const = 0;

  std::vector<std::string> features;
  bool fastMath;
};

} // namespace dagplan::codegen
