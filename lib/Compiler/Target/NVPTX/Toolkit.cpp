// Finds libdevice, and runs ptxas and nvcc.

#include "Toolkit.h"

#include "Compiler/Target/Common/Subprocess.h"

#include "llvm/Support/Process.h"

namespace dagplan::codegen {
namespace {

std::string findInToolkit(const char *file, const std::string &purpose) {
  std::filesystem::path root =
      llvm::sys::Process::GetEnv("CUDA_HOME").value_or("/usr/local/cuda");
  if (!exists(root / file))
    fail(purpose, " needs ", (root / file).string(),
         ", which is missing; set CUDA_HOME to the folder of a CUDA Toolkit");
  return root / file;
}

/// Runs a program of the Toolkit on a file with this `name` and `text`, and
/// returns the contents of the file that the program writes.
std::string runTool(const char *file, const std::string &purpose,
                    std::vector<llvm::StringRef> options, const char *name,
                    const std::string &text) {
  std::string program = findInToolkit(file, purpose);
  TemporaryFolder work;
  std::string input = work.path() / name;
  std::string output = work.path() / "output";
  writeFile(input, text);
  options.insert(options.begin(), {program, input, "-o", output});
  if (ProgramResult outcome = runProgram(program, options); !outcome.succeeded)
    fail(purpose, " does not compile:\n  ",
         llvm::StringRef(outcome.errors + outcome.output)
             .take_front(600)
             .rtrim());
  return readFile(output);
}

} // namespace

std::string readLibdevice() {
  return readFile(findInToolkit("nvvm/libdevice/libdevice.10.bc",
                                "a math function on the GPU"));
}

std::string assembleCubin(const std::string &ptx, const std::string &arch) {
  return runTool("bin/ptxas", "a cubin", {"-arch", arch}, "kernel.ptx", ptx);
}

std::string compileCudaSource(llvm::StringRef kernel, const std::string &source,
                              const std::string &arch, bool fastMath) {
  std::string ptx =
      runTool("bin/nvcc", concat("the cuda version of kernel '", kernel, "'"),
              {"-ptx", "-arch", arch, "--fmad", fastMath ? "true" : "false"},
              "kernel.cu", source);
  // nvcc puts a hash of the source's temporary path into private names. Zero
  // it, so that equal sources give equal PTX.
  constexpr size_t hashDigits = 8;
  constexpr std::string_view fileName = "_9_kernel_cu_";
  for (size_t at = hashDigits; (at = ptx.find(fileName, at)) != ptx.npos; ++at)
    ptx.replace(at - hashDigits, hashDigits, hashDigits, '0');
  return ptx;
}

} // namespace dagplan::codegen
