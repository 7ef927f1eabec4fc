// The analyses that say which nodes of a graph are in memory, and why.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/Pass/AnalysisManager.h"

namespace dagplan {

enum class MaterializeStrategy : uint8_t {
  None, ///< Store only what must be in memory.
  Mpms, ///< Also store nodes with multiple materialized predecessors and
        ///< successors.
};

using Reason = dag::StorageReason;

/// Returns the spelling that reports and `dag.materialized` use.
llvm::StringRef reasonName(Reason reason);

/// The nodes of one rank or function that must be in memory. A pass gets it
/// from `getAnalysis`. It takes linear time.
class Materialization {
public:
  explicit Materialization(mlir::Operation *graph);

  /// Returns this analysis or `MpmsMaterialization`, for the graph of
  /// `analyses`.
  static const Materialization &get(mlir::AnalysisManager analyses,
                                    MaterializeStrategy strategy);

  bool contains(mlir::Operation *op) const { return reasonBits.contains(op); }
  /// Returns the reasons in the order of the enum, or none if `op` is not in
  /// the set.
  llvm::SmallVector<Reason> reasonsOf(mlir::Operation *op) const;

protected:
  void add(mlir::Operation *op, Reason reason);

private:
  llvm::DenseMap<mlir::Operation *, uint32_t> reasonBits;
};

/// Adds the nodes that pytato's MPMS rule chooses. As in pytato, the rule
/// applies to a rank and not to a function.
class MpmsMaterialization : public Materialization {
public:
  explicit MpmsMaterialization(mlir::Operation *graph);
};

/// Emits an error unless `isMaterialized` holds for exactly the strategy's
/// nodes. It shares no logic with the analyses.
mlir::LogicalResult checkMaterialization(
    mlir::Block &body, MaterializeStrategy strategy,
    llvm::function_ref<bool(mlir::Operation *)> isMaterialized);

} // namespace dagplan
