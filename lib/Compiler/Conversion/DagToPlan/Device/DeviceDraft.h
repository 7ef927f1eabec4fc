#pragma once

#include "DeviceGroups.h"
#include "dagplan/Format/Device.h"
#include "dagplan/Solvers/Allocation/Allocation.h"

#include "llvm/ADT/MapVector.h"

namespace dagplan::conversion {

using fusion::Expr;
using fusion::Indices;
using fusion::Instr;
using fusion::InstrId;
using fusion::Opcode;

constexpr int64_t warpSize = plan::DeviceKernelAttr::warpSize;

/// The launch of a device kernel under construction, sweep by sweep.
class DeviceDraft {
public:
  /// Each of `rows` has `lanes` consecutive threads.
  DeviceDraft(const codegen::Gpu &gpu, int64_t rows, int64_t lanes)
      : gpu(gpu), rows(rows), lanes(lanes) {}

  const codegen::Gpu &gpu;

  /// The expressions of the sweep that is open.
  scalar::Simplifier &sweep() { return expr; }

  /// The thread's row. Those past the last row repeat it, and so need no mask.
  InstrId row();
  /// The thread's position among those of its row, and of its warp.
  InstrId lane();
  InstrId laneInWarp();
  /// Opens the next loop, and gives its counter.
  InstrId loop(int64_t trips);
  /// A parameter in place of a float literal; nothing for other instructions.
  std::optional<InstrId> literal(const Instr &instr);

  /// An array of the kernel's own: one for each thread, or for each warp.
  struct Local {
    int64_t number;
    DType dtype;
  };
  Local createLocal(DType dtype, int64_t elements, bool isShared);

  /// An element to read or write. `follows` is the buffer's axis whose index
  /// rises with the thread's row, if any.
  InstrId at(Local local, InstrId offset);
  InstrId read(mlir::Value buffer, InstrId offset,
               std::optional<int64_t> follows);
  InstrId written(mlir::Value buffer, InstrId offset, int64_t follows);

  void store(InstrId at, InstrId value);
  /// One step of the warp's matrix product; see `#plan.sweep`.
  void multiply(InstrId at, InstrId left, InstrId right);
  void closeSweep();

  /// Has each warp ask for its rows of all that it reads, before it needs them.
  void prefetchRows();

  /// The most bytes that one thread's locals need at once.
  int64_t peakPrivateBytes() const;
  /// The bytes of shared memory that one warp needs.
  int64_t allocateShared();
  /// Adds a group with the launch. Needs `allocateShared` if there are locals.
  void finish(Piece piece, Buffers &buffers);

private:
  struct Sweep {
    llvm::SmallVector<int64_t> trips;
    std::string effects;
    Expr body;
  };
  /// With the axis that follows the rows, or -1.
  using Arrays = llvm::MapVector<mlir::Value, int64_t>;

  InstrId thread();
  /// For each local, its bytes and sweeps; empty if it is of the other kind.
  std::vector<allocation::Request> requestsFor(bool isShared) const;
  int64_t threadsPerBlock() const;
  plan::SweepAttr renumber(mlir::MLIRContext *context, Sweep &sweep) const;

  int64_t rows, lanes;
  Arrays reads, writes;
  llvm::SmallVector<int64_t> parameters;
  llvm::DenseMap<std::pair<int64_t, int>, int64_t> literals;
  llvm::SmallVector<int64_t> localBytes, sharedOffsets;
  int64_t sharedBytesPerWarp = 0;

  std::vector<Sweep> closed;
  Sweep current;
  scalar::Simplifier expr;
  llvm::SmallVector<InstrId> results;
};

/// Where an At or an Operand reads its array, for the element at `indices`.
Indices indicesOfRead(scalar::Simplifier &expr, const Instr &read,
                      llvm::ArrayRef<int64_t> arrayShape,
                      llvm::ArrayRef<InstrId> indices);

} // namespace dagplan::conversion
