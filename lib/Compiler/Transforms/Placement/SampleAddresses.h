// Estimates where a GPU kernel reads and writes, from a sample of its threads.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::placement {

/// One load or store of a kernel, as a sample of its threads perform it.
struct Address {
  /// The buffer's position among the launch's operands.
  size_t buffer;
  /// How often one thread performs it, less what it shares with its neighbours.
  double times;
  /// Whether the address depends on the contents of an array.
  bool isIndirect;
  /// Each thread's offset in elements, or nothing if only the run can tell.
  std::vector<int64_t> offsets;
};

/// Scrambles numbers, so that samples look random and yet are always the same.
uint64_t scramble(uint64_t a, uint64_t b);

/// Evaluates the addresses of a device kernel for these threads, each in an
/// arbitrary iteration of its loops. It reads indices from constant tables.
std::vector<Address> sampleAddresses(plan::LaunchOp launch,
                                     llvm::ArrayRef<int64_t> threads);

} // namespace dagplan::placement
