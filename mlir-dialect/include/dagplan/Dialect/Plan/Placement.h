#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/Device.h"

/// The attributes of PlanPlacement.td, and the structures that they stand for.
namespace dagplan::plan {

constexpr llvm::StringLiteral devicesAttrName = "plan.devices";
constexpr llvm::StringLiteral arenaPagesAttrName = "plan.arena_pages";
constexpr llvm::StringLiteral placementAttrName = "plan.placement";
constexpr llvm::StringLiteral sharesAttrName = "plan.shares";
/// On a buffer before it is placed: the specs that its nodes ask for, by id.
constexpr llvm::StringLiteral askedAttrName = "plan.asked";

/// Null for a rank that is not placed. Throws an Error for a bad page size.
DevicesAttr devicesOf(RankOp rank);

void setPlacement(mlir::Value buffer, const format::Placement &placement);
/// Throws an Error unless it has one, with runs that cover it.
format::Placement placementOf(mlir::Value buffer, DevicesAttr devices);

void setArenaPages(RankOp rank, llvm::ArrayRef<format::PageRun> pages);
std::vector<format::PageRun> arenaPagesOf(RankOp rank);

} // namespace dagplan::plan
