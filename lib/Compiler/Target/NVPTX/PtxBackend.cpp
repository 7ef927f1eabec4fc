// Links math functions into a GPU kernel's module, and runs LLVM's NVPTX back
// end on it.

#include "PtxBackend.h"

#include "Compiler/Target/LLVM/Backend.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace dagplan::codegen {
namespace {

constexpr const char *triple = "nvptx64-nvidia-cuda";
/// The driver's assembler optimises the PTX, so these passes only inline calls
/// and move values into registers.
constexpr const char *pipeline =
    "nvvm-reflect,always-inline,globaldce,function(sroa,early-cse,dce)";
/// A function with more calls than this is not inlined, to keep the code small.
constexpr unsigned maxInlinedCalls = 8;

const llvm::Target &nvptx() {
  static const llvm::Target *const target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string error;
    return TargetRegistry::lookupTarget(Triple(triple), error);
  }();
  return *target;
}

void linkNeeded(Module &module, StringRef bitcode, const char *name) {
  Expected<std::unique_ptr<Module>> library =
      getLazyBitcodeModule({bitcode, name}, module.getContext());
  if (!library)
    fail("cannot read ", name, ": ", toString(library.takeError()));
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  Linker::linkModules(module, std::move(*library), Linker::LinkOnlyNeeded);
}

void linkMath(Module &module, const std::string &libdevice) {
  linkNeeded(module, complexMathBitcode(), "the complex functions");
  linkNeeded(module, libdevice, "libdevice");
  for (Function &function : module) {
    if (function.isIntrinsic() || function.getName() == "__nvvm_reflect" ||
        function.getCallingConv() == CallingConv::PTX_Kernel)
      continue;
    if (function.isDeclaration())
      fail("libdevice lacks ", function.getName());
    function.setLinkage(GlobalValue::InternalLinkage);
    for (const char *name : {"target-cpu", "target-features"})
      function.removeFnAttr(name);
    if (function.getNumUses() > maxInlinedCalls)
      function.removeFnAttr(Attribute::AlwaysInline);
  }
}

void simplify(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

} // namespace

int computeCapabilityOf(const std::string &arch) {
  constexpr int oldest = 75;
  std::unique_ptr<MCSubtargetInfo> known(
      nvptx().createMCSubtargetInfo(Triple(triple), "", ""));
  StringRef digits = arch;
  int capability = 0;
  if (!digits.consume_front("sm_") || digits.getAsInteger(10, capability) ||
      capability < oldest || !known->isCPUStringValid(arch))
    fail("unknown GPU architecture '", arch,
         "'; expected sm_75 or a later one, such as sm_80 or sm_90");
  return capability;
}

bool redirectMathCalls(Module &module) {
  // The back end's own remainder is inexact, so libdevice's is called.
  for (Instruction &instr : make_early_inc_range(instructions(*module.begin())))
    if (instr.getOpcode() == Instruction::FRem) {
      Type *type = instr.getType();
      instr.replaceAllUsesWith(IRBuilder<>(&instr).CreateCall(
          module.getOrInsertFunction(type->isFloatTy() ? "fmodf" : "fmod", type,
                                     type, type),
          {instr.getOperand(0), instr.getOperand(1)}));
      instr.eraseFromParent();
    }
  bool callsAny = false;
  for (Function &function : module) {
    if (!function.isDeclaration() || function.isIntrinsic())
      continue;
    callsAny = true;
    if (function.getReturnType()->isFloatingPointTy())
      function.setName("__nv_" + function.getName().str());
  }
  return callsAny;
}

std::string ptxBackendIdentity() {
  return concat(backendIdentity(), pipeline, maxInlinedCalls,
                toHex(hashBytes(complexMathBitcode())));
}

std::string compileToPtx(Module &module, const std::string &arch,
                         const std::string &libdevice) {
  auto held = holdBackendOptions();
  // Ask for the oldest PTX version that has the architecture and its matrix
  // instructions, so that older drivers can load the kernel.
  int capability = computeCapabilityOf(arch);
  const char *features = capability == 90   ? "+ptx78"
                         : capability <= 80 ? "+ptx70"
                                            : "";
  std::unique_ptr<TargetMachine> machine(nvptx().createTargetMachine(
      Triple(triple), arch, features, TargetOptions(), std::nullopt,
      std::nullopt, CodeGenOptLevel::Less));
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  if (!libdevice.empty())
    linkMath(module, libdevice);
  simplify(module, *machine);
  return generateCode(module, *machine, CodeGenFileType::AssemblyFile);
}

} // namespace dagplan::codegen
