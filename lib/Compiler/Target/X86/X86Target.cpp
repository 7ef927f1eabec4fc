// Finds the instruction sets of an x86-64 processor, and sets LLVM up for it.

#include "X86Target.h"

#include "Compiler/Target/CPU/CpuTarget.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <mutex>

using namespace llvm;

namespace dagplan::codegen {
namespace {

/// Kernels use the baseline's instructions and those of `usefulFeatures` that
/// the processor has, so that a plan can list exactly what it needs. The
/// processor's name only tunes the code.
constexpr const char *baseline = "x86-64";
constexpr std::array usefulFeatures{
    "sse3", "ssse3", "sse4.1", "sse4.2",  "popcnt",   "avx",      "avx2",
    "fma",  "bmi",   "bmi2",   "avx512f", "avx512dq", "avx512bw", "avx512vl"};

class X86Target : public CpuTarget {
public:
  using CpuTarget::CpuTarget;

private:
  void addAttributes(Function &kernel) const override {
    std::string bits = std::to_string(8 * machine().vectorBytes);
    kernel.addFnAttr("target-cpu", baseline);
    kernel.addFnAttr("tune-cpu", machine().name);
    kernel.addFnAttr("prefer-vector-width", bits);
    kernel.addFnAttr("min-legal-vector-width", bits);
  }

  TargetMachine &codeGenerator() const override {
    static std::once_flag registered;
    std::call_once(registered, [] {
      LLVMInitializeX86TargetInfo();
      LLVMInitializeX86Target();
      LLVMInitializeX86TargetMC();
      LLVMInitializeX86AsmPrinter();
    });
    // A thread keeps its generator, which caches the tables of each processor.
    thread_local auto generator = createCodeGenerator(baseline);
    return *generator;
  }
};

StringMap<bool> featuresOf(const std::string &cpu) {
  if (cpu == "native")
    return sys::getHostCPUFeatures();
  SmallVector<StringRef> names;
  X86::getFeaturesForCPU(cpu, names);
  StringMap<bool> features;
  for (StringRef name : names)
    features[name] = true;
  return features;
}

SmallVector<StringRef> x86Processors() {
  SmallVector<StringRef> names;
  X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
  return names;
}

std::unique_ptr<Target> createX86Target(const TargetSpec &spec) {
  StringMap<bool> available = featuresOf(spec.cpu);
  std::vector<std::string> features;
  for (const char *feature : usefulFeatures)
    if (available.lookup(feature))
      features.emplace_back(feature);
  int64_t vectorBytes = 16;
  if (available.lookup("avx2"))
    vectorBytes = available.lookup("avx512vl") ? 64 : 32;
  Machine machine = typicalCpu(vectorBytes);
  machine.name = spec.cpu == "native" ? sys::getHostCPUName().str() : spec.cpu;
  machine.hasFma = available.lookup("fma");
  // Intel's dividers take 16 cycles for 512 bits, and AMD's far fewer.
  machine.dividesSlowly =
      vectorBytes == 64 && !machine.name.starts_with("znver");
  // These have a small second level of cache, and a third that delivers two
  // thirds as much in the same time.
  if (machine.name == "znver2" || machine.name == "znver3") {
    machine.caches.planeBytes = 2 << 20;
    machine.caches.loadsPrefetchedAlone = 2;
    machine.caches.prefetchBytes = 1024;
    machine.caches.bypassBytes = 32 << 20;
  }
  if (machine.name == "znver5") {
    machine.caches.loadsPrefetchedAlone = 2;
    machine.caches.prefetchesStoresAlone = true;
    machine.caches.bypassBytes = 40 << 20;
  }
  return std::make_unique<X86Target>(machine, x86Family.architecture, features,
                                     spec.fastMath);
}

} // namespace

const CpuFamily x86Family{
    {"x86_64", "elf_x86_64"}, x86Processors, createX86Target};

} // namespace dagplan::codegen
