// Imports one graph file, and holds the state that its nodes share.

#pragma once

#include "ExprImporter.h"
#include "Extents.h"
#include "Fields.h"
#include "UnknownFields.h"

#include "dagplan/Compiler/Import/Import.h"
#include "dagplan/Support/Npz.h"

#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseSet.h"

#include <functional>

namespace dagplan::importer {

/// Reads an object's field `shape`, whose extents may be the ids of nodes.
using ShapeReader =
    llvm::function_ref<llvm::SmallVector<int64_t>(const Fields &)>;

struct GraphFile {
  GraphFile(std::string path, int64_t rank, const Sizes &sizes)
      : path(std::move(path)), rank(rank), sizes(sizes) {}

  std::string path;
  int64_t rank;
  const Sizes &sizes;
  std::optional<NpzReader> data;
  /// This is set if the graph comes from memory.
  const GraphText *text = nullptr;
  /// The nodes of the rank or function that is being imported.
  llvm::ArrayRef<Json> nodes;
  /// The ops imported so far, by their names in the file.
  llvm::StringMap<mlir::Operation *> kernels, functions;
  /// The node ids that each kernel's shapes use as extents. A kernel that has
  /// any is imported at its first call, when their values are known.
  llvm::StringMap<llvm::SmallVector<const Json *, 0>> kernelExtents;
  std::function<void(llvm::StringRef name, ShapeReader)> importKernel;
  /// The kernel or function of each extern or call.
  llvm::DenseMap<mlir::Value, mlir::Operation *> callees;
  /// The node ids of the functions imported so far, which no later node may
  /// reuse.
  llvm::DenseSet<llvm::CachedHashStringRef> functionIds;
  ExprImporter exprs;
  Extents extents;
};

/// Adds a file's kernels, functions and rank to `module` without verifying
/// them, or throws a LocatedError. If `text` is given, `path` only names it in
/// messages. Returns the path of the graph's archive, or an empty path.
std::filesystem::path importFile(mlir::ModuleOp module, const std::string &path,
                                 const Sizes &sizes, Warnings &warnings,
                                 const GraphText *text = nullptr);

} // namespace dagplan::importer
