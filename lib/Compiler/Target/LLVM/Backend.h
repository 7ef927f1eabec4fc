// Runs LLVM's code generator, and guards the options that it keeps in globals.

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <mutex>
#include <shared_mutex>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
enum class CodeGenFileType;
} // namespace llvm

namespace dagplan::codegen {

/// Returns the command line that sets LLVM's options. All targets in a process
/// share those options, so the registry defines this.
llvm::ArrayRef<const char *> backendOptions();

/// Sets LLVM's options, which then stay set for as long as the lock is held.
[[nodiscard]] std::shared_lock<std::shared_mutex> holdBackendOptions();
/// Locks out every code generator, so that the caller may reset LLVM's options.
[[nodiscard]] std::unique_lock<std::shared_mutex> lockOutBackends();

/// Returns an object file or assembly text. The caller must hold the options.
std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

/// Returns LLVM's version and options, for the keys of cached code.
std::string backendIdentity();

} // namespace dagplan::codegen
