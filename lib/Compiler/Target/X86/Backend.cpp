#include "Backend.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace dagplan::codegen {
namespace {

constexpr std::array options{
    "dagplan",
    // Kernels arrive with their addresses reduced and in a good order, so these
    // passes would only take time.
    "-disable-lsr", "-enable-misched=false", "-disable-cgp",
    // As nvcc does. Otherwise libdevice's hypotf takes an approximate root.
    "-nvvm-reflect-add=__CUDA_PREC_SQRT=1"};

std::unique_ptr<TargetMachine> createMachine() {
  static const llvm::Target *const target = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    std::string error;
    return TargetRegistry::lookupTarget(Triple("x86_64-unknown-linux-gnu"),
                                        error);
  }();
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      Triple("x86_64-unknown-linux-gnu"), "x86-64", "", TargetOptions(),
      Reloc::PIC_, CodeModel::Small, CodeGenOptLevel::Less));
}

std::shared_mutex optionsMutex;
std::optional<std::once_flag> optionsParsed{std::in_place};

} // namespace

std::shared_lock<std::shared_mutex> holdBackendOptions() {
  std::shared_lock lock(optionsMutex);
  std::call_once(*optionsParsed, [] {
    cl::ParseCommandLineOptions(options.size(), options.data());
  });
  return lock;
}

std::unique_lock<std::shared_mutex> surrenderBackendOptions() {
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
  return LLVM_VERSION_STRING " O1 " + join(options, " ");
}

std::string compileToObject(Module &module) {
  auto held = holdBackendOptions();
  // It holds the tables of each processor that it has seen.
  thread_local std::unique_ptr<TargetMachine> machine = createMachine();
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  return generateCode(module, *machine, CodeGenFileType::ObjectFile);
}

} // namespace dagplan::codegen
