#pragma once

#include "mlir/IR/OpImplementation.h"

/// The custom directives of DagOps.td.
namespace dagplan::dag {

/// `file "..." states [...]`, each left out when it is empty.
void printOrigin(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                 mlir::StringAttr file, mlir::ArrayAttr states);
mlir::ParseResult parseOrigin(mlir::OpAsmParser &parser, mlir::StringAttr &file,
                              mlir::ArrayAttr &states);

void printIndex(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                mlir::ArrayAttr index);
mlir::ParseResult parseIndex(mlir::OpAsmParser &parser, mlir::ArrayAttr &index);

/// A string or an integer, without a type.
void printTag(mlir::OpAsmPrinter &printer, mlir::Operation *op,
              mlir::Attribute tag);
mlir::ParseResult parseTag(mlir::OpAsmParser &parser, mlir::Attribute &tag);

} // namespace dagplan::dag
