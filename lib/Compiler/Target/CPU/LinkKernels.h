// Declares the linking of CPU kernels. It reads none of this machine's
// libraries, so a plan depends neither on their version nor on their
// architecture.

#pragma once

#include "dagplan/Compiler/Target/Target.h"

#include "llvm/ADT/ArrayRef.h"

#include <filesystem>

namespace dagplan::codegen {

constexpr const char *mathLibraryName = "libm.so.6";

/// Returns a shared library that has the name of C's math library and defines
/// nothing. Code that is linked against it loads the real one, and refers to
/// its functions without versions. glibc's loader binds such a reference to the
/// version that dates from the port of glibc to the architecture, or else to
/// the current one. For math functions, these differ only in how they report
/// errors and in their last bits. Throws an Error.
std::string mathLibraryStub(Architecture architecture);

/// Links the object files among `kernels`, if there are any, into the kernel
/// library in `folder`. Throws an Error.
void linkKernels(llvm::ArrayRef<CompiledKernel> kernels,
                 Architecture architecture,
                 const std::filesystem::path &folder);

} // namespace dagplan::codegen
