// Declares the rewrites that let a reduction's vectors run along memory.

#pragma once

#include "LoopKernelBuilder.h"
#include "dagplan/Compiler/Target/Machine.h"

namespace dagplan::conversion {

/// Returns whether a reduction steps through enough consecutive elements of the
/// array to repay combining the lanes at its end.
inline bool runsAlongReduction(const fusion::Read &read) {
  constexpr int64_t minRun = 16;
  return read.run >= minRun;
}

/// Turns nested reductions over the last axes of their operands into one, so
/// that a short last axis does not limit the vectors.
fusion::MapBody joinReductions(const fusion::MapBody &body,
                               llvm::ArrayRef<int64_t> shape);

/// Gives vectors to the innermost reductions of a nest that has none otherwise.
class ReductionVectorizer {
public:
  ReductionVectorizer(const Expr &expr, const fusion::Reads &reads,
                      const codegen::Machine &machine);

  /// Returns what replaces a Reduce whose arguments are in `kernel`, if
  /// anything does.
  std::optional<InstrId> rewrite(LoopKernelBuilder &kernel,
                                 const Instr &reduce) const;

private:
  int64_t level = 0;
  /// This is 1 if vectors do not pay.
  int64_t lanes = 1;
};

} // namespace dagplan::conversion
