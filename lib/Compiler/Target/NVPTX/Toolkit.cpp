// Finds libdevice, and runs ptxas and nvcc.

#include "Toolkit.h"

#include "Compiler/Target/Common/Subprocess.h"

#include "llvm/Support/Process.h"

#include <dlfcn.h>

namespace dagplan::codegen {
namespace {

namespace fs = std::filesystem;

/// Returns the folders that may hold Python's packages: that of dagplan's own
/// wheel, and those of the Python on the path.
std::vector<fs::path> findPythonPackages() {
  std::vector<fs::path> folders;
  std::error_code ignored;
  Dl_info own{};
  if (dladdr(reinterpret_cast<void *>(&findPythonPackages), &own))
    folders.push_back(fs::path(own.dli_fname).parent_path() / "../..");
  if (auto python = llvm::sys::findProgramByName("python3")) {
    fs::path libraries = fs::path(*python).parent_path().parent_path() / "lib";
    for (const auto &entry : fs::directory_iterator(libraries, ignored))
      if (entry.path().filename().string().starts_with("python3"))
        folders.push_back(entry.path() / "site-packages");
  }
  return folders;
}

/// Returns the folders that may hold a Toolkit, the most deliberate one first.
std::vector<fs::path> findToolkits() {
  std::vector<fs::path> roots;
  std::error_code ignored;
  for (const char *name : {"nvcc", "ptxas"})
    if (auto program = llvm::sys::findProgramByName(name))
      roots.push_back(
          fs::canonical(*program, ignored).parent_path().parent_path());
  // NVIDIA's packages have one layout from CUDA 13 on, and another before.
  for (const fs::path &packages : findPythonPackages())
    for (const char *name : {"nvidia/cu13", "nvidia/cuda_nvcc"})
      roots.push_back(packages / name);
  // The second is where Debian's package keeps libdevice.
  roots.insert(roots.end(), {"/usr/local/cuda", "/usr/lib/cuda"});
  return roots;
}

std::string findInToolkit(const char *file, const std::string &purpose) {
  fs::path home = llvm::sys::Process::GetEnv("CUDA_HOME").value_or("");
  std::error_code ignored;
  for (const fs::path &root : home.empty() ? findToolkits() : std::vector{home})
    if (!root.empty() && exists(root / file, ignored))
      return root / file;
  fail(purpose, " needs ", (home / file).string(), ", which is missing; ",
       home.empty() ? "install the package nvidia-cuda-nvcc with pip, or " : "",
       "set CUDA_HOME to the folder of a CUDA Toolkit");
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
