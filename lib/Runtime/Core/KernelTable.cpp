// Opens a plan's shared libraries, once it is known that this processor can run
// them.

#include "KernelTable.h"

#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Support/Wording.h"

#include <atomic>

#include <dlfcn.h>

namespace fs = std::filesystem;

namespace dagplan::runtime {
namespace {

/// Returns a spelling of the path that no earlier call has returned. Given a
/// path that it has seen, dlopen returns the library that it has open, even if
/// the file was replaced since. Given a new one, it compares the files.
fs::path uniqueSpelling(const fs::path &folder, const std::string &name) {
  static std::atomic<uint64_t> loads = 0;
  std::string path = fs::absolute(folder).string() + "/";
  for (uint64_t bits = loads++; bits > 0; bits /= 2)
    path += bits % 2 == 1 ? "./" : "/";
  return path + name;
}

} // namespace

KernelTable::KernelTable(const format::PlanFolder &folder) {
  const format::Plan &plan = folder.header();
  if (plan.target == "none")
    fail(folder.path().string(), ": it was planned with --target none, so it "
                                 "has no kernels to run");
  std::string missing = joined(missingCpuFeatures(plan.cpuFeatures));
  if (!missing.empty())
    fail(folder.path().string(), ": it was compiled for ", plan.cpu,
         ", and this processor lacks ", missing, "; plan the graph again here");

  for (const format::Kernel &kernel : plan.kernels) {
    symbols.push_back(kernel.symbol);
    names.push_back(nameOf(kernel));
    if (kernel.device) {
      functions.push_back(nullptr);
      continue;
    }
    if (!libraries.contains(kernel.library))
      libraries.try_emplace(kernel.library,
                            uniqueSpelling(folder.path(), kernel.library),
                            RTLD_NOW | RTLD_LOCAL);
    functions.push_back(libraries.at(kernel.library)
                            .find<format::KernelFunction>(kernel.symbol));
  }
}

} // namespace dagplan::runtime
