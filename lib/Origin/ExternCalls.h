// Runs external kernels, and finds by experiment which operands spoil their
// results.

#pragma once

#include "Values.h"
#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/Plan.h"
#include "dagplan/Support/SharedLibrary.h"

#include <deque>

namespace dagplan::origin {

class ExternCalls {
public:
  /// Returns the values of the `out` parameters, in order. A value that the
  /// kernel itself makes not finite gets the origin `here`, whose elements run
  /// through all those values in turn.
  std::vector<ValuesRef> call(dag::ExternOp op,
                              llvm::ArrayRef<ValuesRef> operands, Origin here);

  dag::KernelOp kernelOf(dag::ExternOp op);
  llvm::SmallVector<dag::ParamAttr> resultsOf(dag::ExternOp op);

private:
  /// Compiles the kernel's C version on first use.
  format::KernelFunction functionOf(dag::KernelOp kernel);

  mlir::SymbolTableCollection symbols;
  std::deque<SharedLibrary> libraries;
  llvm::DenseMap<mlir::Operation *, format::KernelFunction> functions;
};

} // namespace dagplan::origin
