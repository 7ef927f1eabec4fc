#pragma once

#include "dagplan/Format/Checkpoint.h"

#include "mlir/IR/BuiltinOps.h"

/// `plan.checkpoint` on a rank or a module: a dictionary with the fields that
/// plan.json has there.
namespace dagplan::emit {

void setCheckpoint(mlir::Operation *rank, const format::RankCheckpoint &value);
void setCheckpoint(mlir::ModuleOp module, const format::JobCheckpoint &value);

/// These throw an `invalid_record` Error for a field of the wrong kind.
std::optional<format::RankCheckpoint> rankCheckpoint(mlir::Operation *rank);
std::optional<format::JobCheckpoint> jobCheckpoint(mlir::ModuleOp module);

} // namespace dagplan::emit
