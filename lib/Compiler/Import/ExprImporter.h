#pragma once

#include "Json.h"

#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan::importer {

constexpr int maxExprNesting = 2000;

/// Types the expressions of maps. A solver repeats a few hundred of them over
/// all its nodes, so each is typed once.
class ExprImporter {
public:
  /// The result has `type`'s dtype. Shapes are left to the verifier.
  dag::ExprAttr translate(const Json &expr, mlir::ValueRange operands,
                          mlir::RankedTensorType type);

private:
  llvm::StringMap<dag::ExprAttr> cache;
  std::string key;
};

} // namespace dagplan::importer
