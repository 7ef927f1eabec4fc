// Declares what the registry knows of each architecture of CPUs.

#pragma once

#include "dagplan/Compiler/Target/Registry.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace dagplan::codegen {

struct CpuFamily {
  Architecture architecture;
  /// Lists the values of `--cpu` that name a processor of this family.
  llvm::SmallVector<llvm::StringRef> (*processors)();
  /// `spec.cpu` is one of those, or "native" if this process runs on one.
  std::unique_ptr<Target> (*create)(const TargetSpec &spec);
};

} // namespace dagplan::codegen
