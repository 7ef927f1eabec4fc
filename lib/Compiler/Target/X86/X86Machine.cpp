// Describes the x86-64 processors that have vectors of a given width.

#include "dagplan/Compiler/Target/Machine.h"

namespace dagplan::codegen {

Machine typicalCpu(int64_t vectorBytes) {
  // FMA came with AVX2's 32 bytes, and 16 more registers with AVX-512's 64.
  return {.vectorBytes = vectorBytes,
          .vectorRegisters = vectorBytes == 64 ? 32 : 16,
          .hasFma = vectorBytes > 16};
}

} // namespace dagplan::codegen
