// Declares the schedule of a GPU kernel that works row by row: its tasks, the
// sweeps that they run in, and where values stay between sweeps.

#pragma once

#include "DeviceGroups.h"
#include "RowProducts.h"

#include <deque>

namespace dagplan::conversion {

/// One computation that a kernel does for each row.
struct Task {
  enum Kind : uint8_t {
    /// Evaluates the map's expression.
    Map,
    /// Adds a product, or its negative, to the sums of `total`, term by term.
    Accumulate,
    /// Takes the finished sums as the value of `map`.
    Collect,
    /// Computes a product two columns at a time, for readers in its sweep.
    Columns,
  };

  Kind kind;
  dag::MapOp map;
  /// The loops of the map, or those of the terms that the task accumulates.
  RowDomain domain;
  std::optional<RowProduct> product;
  mlir::Value total;
  bool isNegated = false;
  /// Whether the product's factors change places, so that its steps can pair up
  /// with each other. Its sums are then transposed, until they are complete.
  bool isTransposed = false;
  /// The position of the task's sweep in the schedule.
  size_t sweep = 0;

  /// Returns the expression that reads other values' rows. A Collect does not
  /// evaluate it.
  const fusion::Expr &expr() const {
    return product ? product->left : fusion::exprOf(map);
  }
  fusion::Reads reads() const;
  /// Returns the loops over which `expr` is evaluated.
  const RowDomain &readingDomain() const {
    return product ? product->terms : domain;
  }
};

/// Tasks with one inner extent that share a nest of loops, and pass values in
/// registers. Either they all have the sweep's outer shape, or the sweep has
/// none and each task is unrolled over its own.
struct Sweep {
  bool has(Task::Kind kind) const {
    return llvm::any_of(tasks,
                        [&](const Task *task) { return task->kind == kind; });
  }

  fusion::Shape outer;
  int64_t inner;
  llvm::SmallVector<const Task *> tasks;
  /// The outer loop is unrolled only if the inner one is too.
  bool unrollsOuter = true, unrollsInner = true;
};

/// The memory in which a value stays for the later sweeps that read it.
enum class LocalMemory : uint8_t {
  None,
  Private, ///< Each thread reads only what it computed itself.
  Shared,
};

/// The tasks of one kernel, in sweeps that run one after another.
struct RowSchedule {
  RowSchedule(KernelMaps maps, DeviceOptions options);

  std::deque<Task> tasks;
  std::vector<Sweep> sweeps;
  /// The task that computes each value.
  llvm::DenseMap<mlir::Value, Task *> producers;
  /// Only the values that a later sweep reads have an entry.
  llvm::DenseMap<mlir::Value, LocalMemory> memory;
  /// The values that are written to global memory.
  llvm::DenseSet<mlir::Value> results;
  /// The number of threads that compute one row.
  int64_t lanes = 1;
};

} // namespace dagplan::conversion
