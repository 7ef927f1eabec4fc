#pragma once

#include "Buffers.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

#include "llvm/ADT/SetVector.h"

#include <map>
#include <set>

namespace dagplan::conversion {

/// Overlaps a row group's memory traffic with its arithmetic. A tile's accesses
/// come in short bursts from dozens of arrays, and gathers jump about, so the
/// hardware foresees few of them; but all are known at plan time. A first
/// launch lists the cache lines that are due, and the kernels work through that
/// queue.
class Prefetcher {
public:
  /// Whether the group reads more than a core's cache is likely to hold.
  static bool pays(llvm::ArrayRef<dag::MapOp> maps, int64_t tiles,
                   codegen::Caches caches);

  Prefetcher(plan::GroupOp group, int64_t rows, int64_t tileRows,
             codegen::Caches caches);

  mlir::Value queue() const { return queueBuffer; }

  /// In the order in which a tile first touches them.
  void addRows(mlir::Value buffer, const RowSplit &split, bool isWritten);
  void addTiled(mlir::Value buffer, bool isWritten);
  /// Those of `reads` whose rows come from a constant table.
  void addGathers(const fusion::MapBody &body, const fusion::Reads &reads,
                  int64_t rowAxis, Buffers &buffers);
  /// A launch whose last two parameters are its share of the queue.
  void addLaunch(plan::LaunchOp launch, double cost) {
    launches.emplace_back(launch, cost);
  }

  void finish(Buffers &buffers);

private:
  /// For tile t, `count` lines from `offset + t * stride` bytes on, whose
  /// numbers stand in `lines` from `first + t * step` on.
  struct Stream {
    mlir::Value buffer;
    int64_t count, offset, stride, first, step;
  };
  void addRun(mlir::Value buffer, int64_t offset, int64_t bytes,
              bool isWritten);
  /// The rows of layer `outer` that `table`, split at the group's rows, names.
  void addGather(mlir::Value buffer, const RowSplit &split, int64_t outer,
                 mlir::Value table, const RowSplit &tableSplit);
  Stream listLines(mlir::Value table, const RowSplit &tableSplit,
                   const RowSplit &split, int64_t rowBytes);

  plan::GroupOp group;
  int64_t rows, tileRows;
  /// How many cache lines the queue runs ahead of the kernels.
  int64_t leadLines;
  mlir::Value queueBuffer;
  std::vector<Stream> streams;
  /// Begins with 0, 1, 2 and so on, which serves every contiguous run.
  std::vector<uint32_t> lines;
  llvm::SetVector<mlir::Value> reads, writes;
  std::set<std::tuple<const void *, int64_t, const void *>> added;
  std::map<std::tuple<const void *, int64_t, int64_t>, Stream> listed;
  std::vector<std::pair<plan::LaunchOp, double>> launches;
};

} // namespace dagplan::conversion
