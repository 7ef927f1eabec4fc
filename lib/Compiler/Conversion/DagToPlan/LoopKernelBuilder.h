// Declares the builder of a `#plan.loop_kernel`, the kernel of a stage on a
// CPU.

#pragma once

#include "KernelBuilder.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::conversion {

class LoopKernelBuilder : public KernelBuilder {
public:
  /// Opens a loop inside the others of the nest, and returns its counter.
  InstrId loop(InstrId trips, int64_t maxTrips);
  /// Gives the nest vectors of `lanes` elements, and returns the lane's number.
  InstrId lane(int64_t lanes);
  /// Returns the number of the tile that the kernel is called for.
  InstrId tile();
  /// Returns a new parameter with this value, so that one kernel serves arrays
  /// of many sizes.
  InstrId size(int64_t value);
  /// Adds a parameter that may be negative, and returns its number. `offset`
  /// gives its value in any nest.
  int64_t addOffset(int64_t value);
  InstrId offset(int64_t number);

  void store(mlir::Value buffer, InstrId offset, InstrId value) {
    results.append({written(buffer, offset), value});
  }
  /// If the nest stores the results of Selects on one test, which is the same
  /// all through its innermost loop, it becomes a nest for each outcome. That
  /// happens only if one outcome takes no work, as on the rim of a padded
  /// array. The iterations must be independent, and `closeNest` must follow.
  void unswitch();
  void closeNest();
  /// Makes the kernel prefetch ahead of its accesses to buffers of at least
  /// this size.
  void streamFrom(int64_t bytes) { minStreamedBytes = bytes; }
  /// Lets the kernel's stores to `buffer` bypass the caches.
  void bypassCachesFor(mlir::Value buffer) { bypassing.insert(buffer); }

  /// With a `queue` the kernel prefetches. Its last two parameters are then its
  /// range of the queue, which the caller must set.
  plan::LaunchOp createLaunch(mlir::OpBuilder &builder, mlir::Location location,
                              mlir::Value queue = nullptr);

private:
  std::optional<InstrId> findInvariantTest() const;

  struct Nest {
    int64_t loops = 0, lanes = 1;
    Expr body;
  };
  llvm::SmallVector<Nest, 2> closed;
  Nest current;
  int64_t minStreamedBytes = INT64_MAX;
  llvm::SmallDenseSet<mlir::Value> bypassing;
};

} // namespace dagplan::conversion
