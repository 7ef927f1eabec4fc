#pragma once

#include "mlir/IR/Block.h"
#include "llvm/ADT/DenseMap.h"

namespace dagplan {

enum class MaterializeStrategy : uint8_t {
  None, ///< Only what must be in memory.
  Mpms, ///< Also nodes with several materialized predecessors and successors.
};

enum class Reason : uint8_t {
  Input,
  Parameter,
  Constant,
  Size,
  Step,
  Received,
  SparseProduct,
  CallResult,
  Stored,
  Sent,
  KernelOperand,
  CallOperand,
  FunctionOutput,
  Output,
  Mpms,
};

/// As reports and `dag.materialized` spell it.
llvm::StringRef reasonName(Reason reason);

/// The nodes of one rank or function that are in memory, and why. MPMS chooses
/// only in a rank, as in pytato. Takes linear time.
class Materialization {
public:
  Materialization(mlir::Block &body, MaterializeStrategy strategy);

  bool contains(mlir::Operation *op) const { return reasonBits.contains(op); }
  /// In the order of Reason; empty for a node that is not materialized.
  llvm::SmallVector<Reason> reasonsOf(mlir::Operation *op) const;

private:
  void add(mlir::Operation *op, Reason reason);
  void collect(mlir::Operation &op);
  void addMpms(mlir::Block &body);

  llvm::DenseMap<mlir::Operation *, uint32_t> reasonBits;
};

/// Emits an error unless `isMaterialized` holds for exactly the strategy's
/// nodes. Shares no logic with Materialization.
mlir::LogicalResult checkMaterialization(
    mlir::Block &body, MaterializeStrategy strategy,
    llvm::function_ref<bool(mlir::Operation *)> isMaterialized);

} // namespace dagplan
