// The hooks through which the generated ops read stored IR of any version.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace dagplan::plan {

/// Writes the dialect's version into bytecode, and refuses a later one.
struct VersionInterface : mlir::BytecodeDialectInterface {
  explicit VersionInterface(mlir::Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(mlir::DialectBytecodeWriter &writer) const override;
  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const override;
};

mlir::LogicalResult readPropertiesByName(mlir::DialectBytecodeReader &reader,
                                         mlir::OperationName op,
                                         mlir::OpaqueProperties properties);

/// Turns the discardable attributes of version 1, such as `plan.placement`,
/// into the op's own. One that is malformed stays, for the verifier to report.
void upgradeAttributes(mlir::OperationName op, mlir::NamedAttrList &attrs);

} // namespace dagplan::plan
