// Stores the dag dialect in MLIR's bytecode, with a version.

#pragma once

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace dagplan::dag {

/// Version 2 added groups as ops, and typed states, contracts and layouts.
/// Groups.h and Declarations.cpp convert what version 1 had in their place.
constexpr uint64_t dialectVersion = 2;

/// Writes the version into bytecode, and refuses that of a later release.
/// Constants are stored as their bytes, and all else as its text.
class BytecodeInterface : public mlir::BytecodeDialectInterface {
public:
  explicit BytecodeInterface(mlir::Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(mlir::DialectBytecodeWriter &writer) const override;
  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const override;

  mlir::LogicalResult
  writeAttribute(mlir::Attribute attr,
                 mlir::DialectBytecodeWriter &writer) const override;
  mlir::Attribute
  readAttribute(mlir::DialectBytecodeReader &reader) const override;
};

} // namespace dagplan::dag
