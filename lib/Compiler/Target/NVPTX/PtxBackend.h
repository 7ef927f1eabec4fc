// Declares the steps from a GPU kernel's LLVM module to the text of its PTX.

#pragma once

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace dagplan::codegen {

/// Returns 80 for "sm_80". Throws an Error for an unknown architecture.
int computeCapabilityOf(const std::string &arch);

/// Returns the bitcode of ComplexMath.c.
std::string_view complexMathBitcode();

/// Renames the module's calls of the C library to libdevice's functions.
/// Returns whether the module calls any function that it does not define.
bool redirectMathCalls(llvm::Module &module);

/// `libdevice` is the bitcode of that library, or empty if the module calls no
/// math function.
std::string compileToPtx(llvm::Module &module, const std::string &arch,
                         const std::string &libdevice);

/// Returns all that decides the PTX, besides the arguments of `compileToPtx`.
std::string ptxBackendIdentity();

} // namespace dagplan::codegen
