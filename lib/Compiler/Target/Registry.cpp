// Lists the targets. No other file outside a target's folder names one.

#include "dagplan/Compiler/Target/Registry.h"

#include "Compiler/Target/AArch64/AArch64Target.h"
#include "Compiler/Target/LLVM/Backend.h"
#include "Compiler/Target/NVPTX/NvptxTarget.h"
#include "Compiler/Target/X86/X86Target.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Spelling.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/TargetParser/Host.h"

namespace dagplan::codegen {
namespace {

constexpr std::array cpuFamilies{&x86Family, &aarch64Family};

const CpuFamily &familyOf(const std::string &cpu) {
  llvm::SmallVector<llvm::StringRef> known;
  for (const CpuFamily *family : cpuFamilies) {
    llvm::SmallVector<llvm::StringRef> names = family->processors();
    if (llvm::sys::getProcessTriple().starts_with(family->architecture.name))
      names.push_back("native");
    if (llvm::is_contained(names, cpu))
      return *family;
    known.append(names);
  }
  fail("unknown processor '", cpu, "'; expected native, x86-64, x86-64-v2, ",
       "x86-64-v3, x86-64-v4, aarch64 or one of LLVM's names, such as znver3 ",
       "or neoverse-v2", didYouMean(cpu, known));
}

} // namespace

std::unique_ptr<Target> createTarget(const TargetSpec &spec) {
  const CpuFamily &family = familyOf(spec.cpu);
  return spec.target == gpuTargetName
             ? createNvptxTarget(spec, family.architecture)
             : family.create(spec);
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
