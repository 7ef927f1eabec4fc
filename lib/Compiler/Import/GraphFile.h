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

/// Computes the field `shape`, whose extents may name nodes.
using ShapeReader =
    llvm::function_ref<llvm::SmallVector<int64_t>(const Fields &)>;

/// What the nodes of one file share.
struct GraphFile {
  GraphFile(std::string path, int64_t rank, const Sizes &sizes)
      : path(std::move(path)), rank(rank), sizes(sizes) {}

  std::string path;
  int64_t rank;
  const Sizes &sizes;
  std::optional<NpzReader> data;
  /// If there is no file.
  const GraphText *text = nullptr;
  /// Of the rank or function that is being imported.
  llvm::ArrayRef<Json> nodes;
  /// By their names in the file.
  llvm::StringMap<mlir::Operation *> kernels, functions;
  /// The ids in each kernel's shapes. A kernel that has some is left for its
  /// first call to import, when their values are known.
  llvm::StringMap<llvm::SmallVector<const Json *, 0>> kernelExtents;
  std::function<void(llvm::StringRef name, ShapeReader)> importKernel;
  /// The kernel or function of each extern or call.
  llvm::DenseMap<mlir::Value, mlir::Operation *> callees;
  /// Of the nodes of the functions so far. The rank's come last.
  llvm::DenseSet<llvm::CachedHashStringRef> functionIds;
  ExprImporter exprs;
  Extents extents;
};

/// Adds a file's kernels, functions and rank to `module`, unverified. Throws a
/// LocatedError. With a `text`, the path only names it. Returns the path of the
/// graph's archive, which is empty if there is none.
std::filesystem::path importFile(mlir::ModuleOp module, const std::string &path,
                                 const Sizes &sizes, Warnings &warnings,
                                 const GraphText *text = nullptr);

} // namespace dagplan::importer
