#include "ExternKernel.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/StagedOutput.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <mutex>

namespace dagplan::codegen {
namespace {

constexpr const char *entrySymbol = "dagplan_extern_entry";

std::string cType(DType dtype) {
  if (dtype == DType::Bool)
    return "_Bool";
  if (isInteger(dtype))
    return concat(isSigned(dtype) ? "__INT" : "__UINT", 8 * itemSize(dtype),
                  "_TYPE__");
  return concat(realType(dtype) == DType::Float32 ? "float" : "double",
                isComplex(dtype) ? " _Complex" : "");
}

/// A function with the kernel ABI that calls the graph's. It follows the
/// source, so that the compiler checks the call against the real prototype. The
/// dialect's verifier has made sure that the entry is an identifier.
std::string entryFunction(plan::ExternKernelAttr kernel) {
  auto params =
      llvm::to_vector(kernel.getSignature().getAsRange<dag::ParamAttr>());
  int64_t nextRead = 0;
  int64_t nextWrite = llvm::count_if(params, [](auto param) {
    return param.getRole() != dag::ParamRole::Out;
  });
  std::string body;
  std::vector<std::string> args;
  for (dag::ParamAttr param : params) {
    mlir::RankedTensorType type = param.getArrayType();
    DType dtype =
        dag::dtypeOfElement(type.getElementType()).value_or(DType::Bool);
    bool isOut = param.getRole() == dag::ParamRole::Out;
    std::string pointer =
        concat("dagplan_args[", isOut ? nextWrite++ : nextRead++, "]");
    if (isOut)
      body += concat("  __builtin_memset(", pointer, ", 0, ",
                     type.getNumElements() * itemSize(dtype), "UL);\n");
    args.push_back(param.getRole() == dag::ParamRole::Scalar
                       ? concat("*(", cType(dtype), " *)", pointer)
                       : pointer);
  }
  return concat("\n\n__attribute__((visibility(\"default\"))) void ",
                entrySymbol,
                "(void *const *dagplan_args, char *dagplan_scratch, long "
                "dagplan_tile) {\n",
                body, "  ", kernel.getEntry().getValue(), "(",
                llvm::join(args, ", "), ");\n}\n");
}

/// The compiler's first errors.
std::string summary(llvm::StringRef log) {
  llvm::SmallVector<llvm::StringRef> lines;
  for (llvm::StringRef line : llvm::split(log, '\n'))
    if (lines.size() < 3 &&
        (line.contains("error") || line.contains("undefined")))
      lines.push_back(line.take_front(200));
  return llvm::join(lines, "\n  ");
}

} // namespace

CompiledKernel compileExternKernel(plan::ExternKernelAttr kernel,
                                   const std::filesystem::path &folder) {
  std::string source = kernel.getSource().str() + entryFunction(kernel);
  CompiledKernel compiled{"extern-" + toHex(hashBytes(source)) + ".so",
                          entrySymbol};
  std::string name = llvm::sys::Process::GetEnv("CC").value_or("cc");
  llvm::ErrorOr<std::string> compiler = llvm::sys::findProgramByName(name);
  if (!compiler)
    fail("kernel '", kernel.getName().getValue(), "' needs a C compiler, and '",
         name, "' was not found");

  TemporaryFolder work;
  std::string input = work.path() / "kernel.c";
  std::string log = work.path() / "log";
  std::string output = work.path() / "kernel.so";
  writeFile(input, source);
  // From standard input, so that the library holds no temporary name.
  int status = llvm::sys::ExecuteAndWait(
      *compiler,
      {name, "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-Bsymbolic",
       "-Wl,--no-undefined", "-Werror=implicit-function-declaration",
       "-Werror=int-conversion", "-xc", "-", "-lm", "-o", output},
      std::nullopt,
      {llvm::StringRef(input), llvm::StringRef(log), llvm::StringRef(log)});
  if (status != 0)
    fail("kernel '", kernel.getName().getValue(), "' does not compile:\n  ",
         summary(readFile(log)));
  // Kernels that differ only in their parameters' names come to one library.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  writeFile(folder / compiled.library, readFile(output));
  return compiled;
}

} // namespace dagplan::codegen
