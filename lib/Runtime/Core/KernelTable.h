// Loads the kernels of a plan that run on the host. CUDA plans have some too.

#pragma once

#include "dagplan/Support/SharedLibrary.h"
#include "dagplan/Verify/LoadPlan.h"

#include <cassert>
#include <map>

namespace dagplan::runtime {

class KernelTable {
public:
  /// Refuses a plan that has no code, or code that this processor cannot run.
  explicit KernelTable(const format::PlanFolder &folder);

  format::KernelFunction function(int64_t kernel) const {
    assert(functions[kernel] && "a device kernel has no host function");
    return functions[kernel];
  }
  const std::string &symbol(int64_t kernel) const { return symbols[kernel]; }
  const std::string &name(int64_t kernel) const { return names[kernel]; }

private:
  std::map<std::string, SharedLibrary> libraries;
  std::vector<format::KernelFunction> functions;
  std::vector<std::string> symbols, names;
};

} // namespace dagplan::runtime
