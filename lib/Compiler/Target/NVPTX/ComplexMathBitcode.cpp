#include "PtxBackend.h"

// Not #embed, whose file a compiler cache would not notice.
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
