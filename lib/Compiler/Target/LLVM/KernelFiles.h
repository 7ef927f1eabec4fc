#pragma once

#include "dagplan/Compiler/Target/Compile.h"

#include <map>

namespace dagplan::codegen {

/// A kernel that has files of its own in the plan's folder.
struct KernelFiles {
  CompiledKernel kernel;
  /// By name, which is a hash: two kernels may come to the same file.
  std::map<std::string, std::string> contents;
};

} // namespace dagplan::codegen
