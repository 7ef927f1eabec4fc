// The entry point of the PTX interpreter, which runs one launch of a kernel.

#pragma once

#include "Footprint.h"
#include "Module.h"

#include <random>

namespace standin {

/// Fresh memory is filled with this byte, which reads as NaN or as -1.
constexpr std::byte poison{0xff};

/// Global addresses that have the same rights and one piece of host memory.
struct Region {
  uint64_t begin = 0, end = 0;
  std::byte *host = nullptr;
  bool isWritable = false;
};
/// Returns the region around an address. Throws unless the address can be read.
using FindRegion = std::function<Region(uint64_t address)>;

inline uint64_t product(const Extents &extents) {
  return uint64_t(extents[0]) * extents[1] * extents[2];
}

struct Launch {
  const Module *module;
  const Kernel *kernel;
  Extents grid, block;
  size_t sharedBytes;
  std::vector<std::byte> parameters;
};

/// Runs the blocks, and the warps between barriers, in a random order. Throws
/// an Error that names the instruction and the thread at the first fault.
Footprint execute(const Launch &launch, const FindRegion &findRegion,
                  std::mt19937 &random);

} // namespace standin
