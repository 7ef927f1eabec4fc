#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

namespace llvm {
class Module;
class TargetMachine;
enum class CodeGenFileType;
} // namespace llvm

/// LLVM's code generator and linker, whose headers are slow to compile.
namespace dagplan::codegen {

/// Sets LLVM's options, which all targets in the process share. They last as
/// long as the lock.
[[nodiscard]] std::shared_lock<std::shared_mutex> holdBackendOptions();
/// For code that resets them. It runs alone for as long as the lock lasts.
[[nodiscard]] std::unique_lock<std::shared_mutex> surrenderBackendOptions();

std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

/// An x86-64 ELF object. Safe to call from several threads.
std::string compileToObject(llvm::Module &module);

/// Everything but the module on which `compileToObject` depends.
std::string backendIdentity();

/// Links object files, with the C library's math, into a shared library.
/// Throws an Error.
void linkLibrary(const std::vector<std::string> &objects,
                 const std::filesystem::path &library);

} // namespace dagplan::codegen
