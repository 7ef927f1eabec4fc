// Declares the planning of software prefetches for a row group on a CPU.

#pragma once

#include "Buffers.h"
#include "dagplan/Compiler/Scalar/Evaluate.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

#include "llvm/ADT/SetVector.h"

#include <map>
#include <set>

namespace dagplan::conversion {

/// Overlaps a row group's memory traffic with its arithmetic. A tile's accesses
/// come in short bursts from dozens of arrays, and gathers jump about, so the
/// hardware predicts few of them. All are known at plan time, though. The
/// group's first launch lists the cache lines that are due in a queue, and the
/// other kernels prefetch from it as they compute.
class Prefetcher {
public:
  /// Returns whether the group reads more than a core's cache is likely to
  /// hold.
  static bool isWorthwhile(llvm::ArrayRef<dag::MapOp> maps, int64_t tiles,
                           codegen::Caches caches);

  Prefetcher(plan::GroupOp group, int64_t rows, int64_t tileRows,
             codegen::Caches caches);

  mlir::Value queue() const { return queueBuffer; }

  /// These add the lines of a dense or a tiled buffer. Call them in the order
  /// in which a tile first touches the buffers.
  void addRows(mlir::Value buffer, const RowSplit &split, bool isWritten);
  void addTiled(mlir::Value buffer, bool isWritten);
  void addBundle(mlir::Value buffer, bool isWritten);
  /// Adds the lines of those `reads` whose rows come from a constant table.
  void addGathers(const fusion::MapBody &body, const fusion::Reads &reads,
                  llvm::ArrayRef<int64_t> shape, int64_t rowAxis,
                  Buffers &buffers);
  /// Adds a launch whose last two parameters are its range of the queue. The
  /// range will be in proportion to `cost`.
  void addLaunch(plan::LaunchOp launch, double cost) {
    launches.push_back({launch, cost, streams.size()});
  }

  /// Creates the launch that fills the queue, and sets the others' ranges.
  void finish(Buffers &buffers);

private:
  /// The rest of a longer run of one array is left to the hardware's
  /// prefetcher, which does well on consecutive lines.
  static constexpr int64_t maxRunLines = 256;

  /// The `count` lines that each tile prefetches from one buffer. For tile t,
  /// their numbers start at `lines[first + t * step]`, and count from byte
  /// `offset + t * stride` of the buffer.
  struct Stream {
    mlir::Value buffer;
    int64_t count, offset, stride, first, step;
  };
  void addRun(mlir::Value buffer, int64_t offset, int64_t bytes, bool isWritten,
              int64_t maxLines = maxRunLines);
  /// Adds the rows that `table` names, at index `outer` of the axes before the
  /// buffer's rows.
  void addGather(mlir::Value buffer, const RowSplit &split, int64_t outer,
                 mlir::Value table, const RowSplit &tableSplit);
  /// Adds the elements of a bundle that `read` takes, in a map of this shape.
  void addBundleGather(mlir::Value buffer, const fusion::MapBody &body,
                       dag::InstrId read, llvm::ArrayRef<int64_t> shape,
                       int64_t rowAxis);
  Stream listLines(const scalar::ConstantArray &entries,
                   const RowSplit &tableSplit, int64_t sourceRows,
                   int64_t ownRows, int64_t rowBytes, int64_t maxLines);
  /// Returns how many cache lines the queue should run ahead of the kernels.
  int64_t chooseLead(int64_t totalLines, double totalCost) const;

  plan::GroupOp group;
  int64_t rows, tileRows;
  codegen::Caches caches;
  mlir::Value queueBuffer;
  std::vector<Stream> streams;
  /// The table of line numbers. It begins with 0, 1, 2 and so on, which serves
  /// every contiguous run.
  std::vector<uint32_t> lines;
  llvm::SetVector<mlir::Value> reads, writes;
  /// The buffer, offset and index table of each stream, to avoid repeats. A
  /// gather from a bundle has the hash of its elements for an offset.
  std::set<std::tuple<const void *, int64_t, const void *>> added;
  /// The results of `listLines`, by index table, rows and bytes in a row.
  std::map<std::tuple<const void *, int64_t, int64_t>, Stream> listed;
  struct Launch {
    plan::LaunchOp op;
    double cost;
    /// How many of the streams this launch and the earlier ones need.
    size_t streams;
  };
  std::vector<Launch> launches;
};

} // namespace dagplan::conversion
