// Sets LLVM's options before a code generator runs, and again after the linker
// has reset them.

#include "Backend.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace dagplan::codegen {
namespace {

std::shared_mutex optionsMutex;
std::optional<std::once_flag> optionsParsed{std::in_place};

} // namespace

std::shared_lock<std::shared_mutex> holdBackendOptions() {
  std::shared_lock lock(optionsMutex);
  std::call_once(*optionsParsed, [] {
    cl::ParseCommandLineOptions(int(backendOptions().size()),
                                backendOptions().data());
  });
  return lock;
}

std::unique_lock<std::shared_mutex> lockOutBackends() {
  std::unique_lock lock(optionsMutex);
  optionsParsed.emplace();
  return lock;
}

std::string generateCode(Module &module, TargetMachine &machine,
                         CodeGenFileType type) {
  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return std::string(code);
}

std::string backendIdentity() {
  return LLVM_VERSION_STRING " O1 " + join(backendOptions(), " ");
}

} // namespace dagplan::codegen
