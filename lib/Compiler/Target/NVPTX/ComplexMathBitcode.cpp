// Embeds the bitcode that the build makes from ComplexMath.c.

#include "PtxBackend.h"

// A compiler cache would not notice a change in a file that #embed reads.
asm(".pushsection .rodata\n"
    ".balign 8\n"
    "dagplanComplexMathStart: .incbin \"" DAGPLAN_COMPLEX_MATH "\"\n"
    "dagplanComplexMathEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char dagplanComplexMathStart[],
    dagplanComplexMathEnd[];

namespace dagplan::codegen {

std::string_view complexMathBitcode() {
  return {dagplanComplexMathStart, dagplanComplexMathEnd};
}

} // namespace dagplan::codegen
