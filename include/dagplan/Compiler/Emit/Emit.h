#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/Plan.h"

#include <filesystem>

namespace dagplan::emit {

/// An allocated module of the plan dialect, as the runtime's structures.
struct Translation {
  /// Its kernels have no library or symbol yet, and it has no target.
  format::Plan plan;
  /// One for each of the plan's kernels.
  std::vector<mlir::Attribute> kernels;
  /// For each rank, the data of its constants at their offsets. The context
  /// owns the bytes.
  std::vector<std::vector<std::pair<int64_t, llvm::StringRef>>> constants;

  /// In the plan's order. The last buffers, copies for states, have none.
  struct Locations {
    mlir::Location rank;
    std::vector<mlir::Location> buffers, launches;
  };
  std::vector<Locations> locations;
};

Translation translate(mlir::ModuleOp module);

/// Writes the files of constants. Throws an Error.
void writeConstants(Translation &translation,
                    const std::filesystem::path &folder);

/// Writes what only `dagplan explain` reads, beside the finished plan.
void writeNotes(const Translation &translation,
                const std::filesystem::path &folder);

} // namespace dagplan::emit
