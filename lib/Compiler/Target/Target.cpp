#include "dagplan/Compiler/Target/Target.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Spelling.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

namespace dagplan::codegen {

Target Target::named(const std::string &name) {
  // The processor's name only tunes the code. Its instructions come from this
  // list, so that a plan can say exactly what it needs.
  constexpr std::array useful{
      "sse3", "ssse3", "sse4.1", "sse4.2",  "popcnt",   "avx",      "avx2",
      "fma",  "bmi",   "bmi2",   "avx512f", "avx512dq", "avx512bw", "avx512vl"};
  Target target{name};
  llvm::StringMap<bool> available;
  if (name == "native") {
    target.cpu = llvm::sys::getHostCPUName();
    available = llvm::sys::getHostCPUFeatures();
  } else if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) ==
             llvm::X86::CK_None) {
    llvm::SmallVector<llvm::StringRef> known{"native"};
    llvm::X86::fillValidCPUArchList(known, /*Only64Bit=*/true);
    fail("unknown processor '", name, "'; expected native, x86-64, x86-64-v2, ",
         "x86-64-v3, x86-64-v4 or one of LLVM's names, such as znver3",
         didYouMean(name, known));
  } else {
    llvm::SmallVector<llvm::StringRef> features;
    llvm::X86::getFeaturesForCPU(name, features);
    for (llvm::StringRef feature : features)
      available[feature] = true;
  }
  for (const char *feature : useful)
    if (available.lookup(feature))
      target.features.emplace_back(feature);
  if (available.lookup("avx2"))
    target.vectorBytes = available.lookup("avx512vl") ? 64 : 32;
  target.hasFma = available.lookup("fma");
  // Intel's dividers take 16 cycles for 512 bits, and AMD's far fewer.
  target.dividesSlowly =
      target.vectorBytes == 64 && !target.cpu.starts_with("znver");
  return target;
}

} // namespace dagplan::codegen
