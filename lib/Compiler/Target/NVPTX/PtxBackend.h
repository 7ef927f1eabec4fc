#pragma once

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace dagplan::codegen {

/// Returns 80 for "sm_80". Throws an Error for an unknown architecture.
int computeCapabilityOf(const std::string &arch);

/// ComplexMath.c, as the build compiled it.
std::string_view complexMathBitcode();

/// Whether the module calls functions that it does not define. Gives those of
/// the C library the names that libdevice has for them.
bool redirectMathCalls(llvm::Module &module);

/// `libdevice` is its bitcode, or empty for a module without math calls.
std::string compileToPtx(llvm::Module &module, const std::string &arch,
                         const std::string &libdevice);

/// Whatever decides the text, besides the arguments of `compileToPtx`.
std::string ptxBackendIdentity();

} // namespace dagplan::codegen
