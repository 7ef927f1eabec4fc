// Describes a machine to the passes: its vectors, registers, caches and costs.
// A pass that includes this header depends on no code generator.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mlir {
class Attribute;
} // namespace mlir
namespace dagplan::dag {
class KernelOp;
} // namespace dagplan::dag

namespace dagplan::codegen {

/// The data caches that one core can count on. The defaults are at the low end
/// of current server processors.
struct Caches {
  int64_t level1Bytes = 32 << 10;
  int64_t level2Bytes = 512 << 10;
  /// The room for the planes that a stencil goes through. It reads them in
  /// order, so a fast third level can serve.
  int64_t planeBytes = level2Bytes;
  /// A loop with up to this many loads, which all walk through large arrays, is
  /// faster if it leaves their prefetching to the hardware.
  int64_t loadsPrefetchedAlone = 0;
  /// Whether that also holds for the stores of such a loop.
  bool prefetchesStoresAlone = false;
  /// The farthest that a loop prefetches ahead of itself in one array.
  int64_t prefetchBytes = 4096;
  /// A plain sweep over at least this many bytes is faster if its stores bypass
  /// the caches, which could not keep the results for their readers anyway.
  int64_t bypassBytes = INT64_MAX;

  /// Returns how many doubles an array can have and still stay in the second
  /// level, beside the other operands of a kernel.
  int64_t residentElements() const { return level2Bytes / 4 / 8; }
};

/// What the cost model charges. The unit is the time of one addition on one
/// element, unless a field says otherwise.
struct Costs {
  /// Storing an element in the tile scratch, and reading it back.
  double tileStore = 4;
  /// The same in a wavefront's ring of planes, which exceeds the nearest cache.
  double ringStore = 10;
  /// Writing an element to main memory, and reading one from there.
  double write = 64, read = 32;
  /// The least work that repays handing a task to another thread.
  double minTask = 16384;
  /// The work in a tile beside which the calls of its kernels are negligible.
  double tile = 65536;
  /// The barrier and launches of one more group, in bytes of memory traffic.
  int64_t groupBytes = 256 << 10;
  /// The bytes of vector arithmetic that a core does in the time that memory
  /// takes to deliver one cache line.
  int64_t arithmeticBytesPerLine = 1280;
};

/// What only a GPU has.
struct Gpu {
  /// The vendor's number for the instruction set.
  int64_t generation;
  /// Whether a warp can multiply small matrices of doubles in one instruction.
  bool hasMatrixUnits;
  /// Whether two such products with one right factor take no longer than one.
  bool pairsProducts;
  /// With fewer threads than this, much of the GPU is idle.
  int64_t enoughThreads;
  /// The threads of a block, in a kernel that has enough of them.
  int64_t blockThreads;
  /// The bytes that one prefetch instruction brings in.
  int64_t lineBytes;
  /// The most bytes of private arrays that one thread may have.
  int64_t maxPrivateBytes;
  /// The 32-bit registers of a thread: as many as let enough warps run to hide
  /// the latency of memory, and the most that there can be.
  int64_t usualRegisters, maxRegisters;
  /// How many sums fit in a thread's registers: those that one loop adds to,
  /// and those that can also stay there while the rest of the kernel runs.
  int64_t maxSums, maxLiveSums;
  /// Returns the plan's attribute for the GPU version of an external kernel, or
  /// null, after a diagnostic, if this GPU cannot launch that version.
  mlir::Attribute (*lowerExternKernel)(dag::KernelOp kernel);
};

struct Machine {
  /// The processor or the GPU architecture, as reports show it.
  std::string name;
  /// The width and number of a CPU's vector registers.
  int64_t vectorBytes = 0, vectorRegisters = 0;
  /// Whether a multiplication and an addition can be one instruction.
  bool hasFma = false;
  /// Whether a vector division takes so long that several divisions by one
  /// value should share its reciprocal.
  bool dividesSlowly = false;
  Caches caches;
  Costs costs;
  /// Empty for a CPU.
  std::optional<Gpu> gpu;
};

/// These two describe a machine by the one number that a pass's options give,
/// for a pass that runs alone and so has no target.
Machine typicalCpu(int64_t vectorBytes = 32);
Machine typicalGpu(int64_t generation = 80);

} // namespace dagplan::codegen
