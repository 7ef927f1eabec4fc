// Translates the `expr` of a map from nested JSON lists into a typed
// expression.

#pragma once

#include "JsonTree.h"

#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan::importer {

/// A solver repeats a few hundred expressions over all its nodes, so this
/// caches the translation of each.
class ExprImporter {
public:
  /// The expression's result has the dtype of `type`. The operands' shapes are
  /// left for the verifier to check.
  dag::ExprAttr translate(const Json &expr, mlir::ValueRange operands,
                          mlir::RankedTensorType type);

private:
  llvm::StringMap<dag::ExprAttr> cache;
  std::string key;
};

} // namespace dagplan::importer
