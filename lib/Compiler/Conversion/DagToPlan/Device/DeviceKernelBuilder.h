// Declares the builder of a `#plan.device_kernel`, which a GPU runs.

#pragma once

#include "Compiler/Conversion/DagToPlan/KernelBuilder.h"
#include "DeviceGroups.h"
#include "dagplan/Format/Device.h"
#include "dagplan/Solvers/Allocation/Allocation.h"

namespace dagplan::conversion {

constexpr int64_t warpSize = plan::DeviceKernelAttr::warpSize;

/// Builds a device kernel and its launch, one sweep after another.
class DeviceKernelBuilder : public KernelBuilder {
public:
  /// Each of the `rows` is computed by `lanes` consecutive threads. Unless the
  /// kernel `knowsExtents`, it serves other numbers of rows too.
  DeviceKernelBuilder(const codegen::Gpu &gpu, int64_t rows, int64_t lanes,
                      bool knowsExtents = false);

  const codegen::Gpu &gpu;

  /// Returns the thread's row. Threads past the last row repeat it, and so need
  /// no mask.
  InstrId row();
  /// These return the thread's position among those of its row, and of its
  /// warp.
  InstrId lane();
  InstrId laneInWarp();
  /// Opens a loop inside the others of the sweep, and returns its counter.
  InstrId loop(int64_t trips);

  /// Returns the offset of an element in a C-order array. The extent of
  /// `rowAxis`, which differs between ranks, becomes an argument.
  InstrId offsetOf(llvm::ArrayRef<InstrId> indices,
                   llvm::ArrayRef<int64_t> shape, int64_t rowAxis);

  /// An array that exists only within the kernel. Each thread has its own, or
  /// each warp if it is shared.
  struct Local {
    int64_t number;
    DType dtype;
  };
  Local createLocal(DType dtype, int64_t elements, bool isShared);

  InstrId at(Local local, InstrId offset);

  void store(InstrId at, InstrId value);
  /// Adds one step of the warp's matrix product, as `#plan.sweep` describes.
  void multiply(InstrId at, InstrId left, InstrId right);
  void transpose(InstrId at);
  void closeSweep();

  /// Adds a first sweep, in which each warp prefetches its rows of every buffer
  /// that the kernel reads.
  void prefetchRows();

  /// Returns the most bytes of private locals that one thread needs at once.
  int64_t peakPrivateBytes() const;
  /// Places the shared locals, and returns the bytes that one warp needs.
  int64_t allocateShared();
  /// Adds a group with the launch, and returns an estimate of the registers
  /// that a thread needs. If there are locals, `allocateShared` must have been
  /// called.
  int64_t finish(KernelMaps maps, Buffers &buffers);

private:
  struct Sweep {
    llvm::SmallVector<int64_t> trips;
    std::string effects;
    Expr body;
  };

  InstrId thread();
  /// Returns `value`, which grows with the rows, as an argument. `perRow` is
  /// how fast it grows.
  InstrId extent(int64_t value, int64_t perRow);
  /// Returns the size and lifetime of each local. Those of the other kind are
  /// empty.
  std::vector<allocation::Request> requestsFor(bool isShared) const;
  int64_t threadsPerBlock() const;

  int64_t rows, lanes;
  bool knowsExtents;
  /// The most rows that the kernel serves.
  int64_t maxRows;
  llvm::SmallVector<int64_t> localBytes, sharedOffsets;
  int64_t sharedBytesPerWarp = 0;

  std::vector<Sweep> closed;
  Sweep current;
};

/// Returns the indices at which an At or an Operand reads its array, for the
/// element at `indices`.
Indices indicesOfRead(scalar::Simplifier &expr, const Instr &read,
                      llvm::ArrayRef<int64_t> arrayShape,
                      llvm::ArrayRef<InstrId> indices);

} // namespace dagplan::conversion
