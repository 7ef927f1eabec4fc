#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

/// What `dagplan explain` needs beyond the plan. It is debug information, so it
/// travels in locations. docs/reference/plan-format.md gives the list of each
/// kind of op.
namespace dagplan::plan {

/// What the user calls a node. A field that the graph does not give is null.
struct Source {
  mlir::StringAttr id, label, line;
};

/// IR that was written by hand is its own source.
Source sourceOf(mlir::Location location);

/// Notes are strings and integers. The node's id and origin stay.
mlir::Location withNotes(mlir::Location location,
                         llvm::ArrayRef<mlir::Attribute> notes);
llvm::ArrayRef<mlir::Attribute> notesOf(mlir::Location location);

/// On a launch of a rank that has `fusion::tracedAttrName`: a list of (id, what
/// tells the node's ops apart, elements), with 0 elements for a reduction.
constexpr llvm::StringLiteral computesAttrName = "plan.computes";

} // namespace dagplan::plan
