#pragma once

#include "Buffers.h"

/// Leaves in the plan's locations what would be lost with the `dag` ops.
namespace dagplan::conversion {

/// `launch` computes `maps`. Its group is charged with their flops.
void noteWork(plan::LaunchOp launch, llvm::ArrayRef<dag::MapOp> maps);
void noteCall(plan::LaunchOp launch, dag::ExternOp call);

/// Which nodes each buffer holds, and why they are stored.
void noteContents(const Buffers &buffers);

/// The node and the part of each send and receive.
void noteMessages(plan::RankOp rank);

} // namespace dagplan::conversion
