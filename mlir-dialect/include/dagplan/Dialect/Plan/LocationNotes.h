// The notes that `dagplan explain` needs beyond the plan. They are debug
// information, so they travel in locations. The guide to `explain` lists them.

#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

namespace dagplan::plan {

/// The names by which the user knows a node. Each is null if the graph lacks
/// it.
struct Source {
  mlir::StringAttr id, label, line;
};

/// For IR that was written by hand, the line is the op's own place in the file.
Source sourceOf(mlir::Location location);

/// Adds notes, which are strings and integers, and keeps the node's id and
/// origin.
mlir::Location withNotes(mlir::Location location,
                         llvm::ArrayRef<mlir::Attribute> notes);
llvm::ArrayRef<mlir::Attribute> notesOf(mlir::Location location);

} // namespace dagplan::plan
