#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::placement {

/// One load or store of a kernel, as a sample of its threads does it.
struct Address {
  /// A position among the launch's operands.
  size_t buffer;
  /// How often one thread does it, less what it shares with its neighbours.
  double times;
  /// It depends on the contents of an array.
  bool isIndirect;
  /// In elements, for each thread. Empty if they are not known before the run.
  std::vector<int64_t> offsets;
};

/// Scrambles numbers, so that samples look random and yet are always the same.
uint64_t scramble(uint64_t a, uint64_t b);

/// Evaluates the addresses of a device kernel for these threads, each in some
/// turn of its loops. Indices in constant tables are followed.
std::vector<Address> sampleAddresses(plan::LaunchOp launch,
                                     llvm::ArrayRef<int64_t> threads);

} // namespace dagplan::placement
