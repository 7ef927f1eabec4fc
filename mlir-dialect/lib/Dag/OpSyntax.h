// Declares the custom directives that the formats in DagOps.td use.

#pragma once

#include "mlir/IR/OpImplementation.h"

namespace dagplan::dag {

/// These handle `file "..." states [...]`, where each is left out if it is
/// empty.
void printOrigin(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                 mlir::StringAttr file, mlir::ArrayAttr states);
mlir::ParseResult parseOrigin(mlir::OpAsmParser &parser, mlir::StringAttr &file,
                              mlir::ArrayAttr &states);

void printIndex(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                mlir::ArrayAttr index);
mlir::ParseResult parseIndex(mlir::OpAsmParser &parser, mlir::ArrayAttr &index);

/// These handle a tag, which is a string or an integer without a type.
void printTag(mlir::OpAsmPrinter &printer, mlir::Operation *op,
              mlir::Attribute tag);
mlir::ParseResult parseTag(mlir::OpAsmParser &parser, mlir::Attribute &tag);

} // namespace dagplan::dag
