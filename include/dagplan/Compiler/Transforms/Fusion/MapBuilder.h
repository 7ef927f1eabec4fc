// Builds and rewrites maps, which is what every fusion pass does.

#pragma once

#include "dagplan/Compiler/Scalar/Simplifier.h"
#include "dagplan/Dialect/Dag/Reads.h"

#include "mlir/IR/PatternMatch.h"

namespace dagplan::fusion {

using dag::Expr;
using dag::Instr;
using dag::InstrId;
using dag::maxRowElements;
using dag::Opcode;
using dag::Read;
using dag::Reads;

using Indices = llvm::SmallVector<InstrId, 4>;
using Shape = llvm::SmallVector<int64_t, 4>;

/// An expression, and the arrays that it reads in the order of their first use.
struct MapBody {
  Expr expr;
  llvm::SmallVector<mlir::Value, 4> operands;
};

/// Builds simplified scalar expressions for the elements of one shape, which
/// read arrays of the IR. Within the builder every read is an At instruction,
/// with explicit indices.
class MapBuilder : public scalar::Simplifier {
public:
  explicit MapBuilder(llvm::ArrayRef<int64_t> shape);

  llvm::ArrayRef<int64_t> shape() const { return extents; }
  /// Returns the element's own index along each axis.
  Indices indices();
  /// Returns the indices at which NumPy's broadcasting reads an array of this
  /// shape.
  Indices broadcast(llvm::ArrayRef<InstrId> indices,
                    llvm::ArrayRef<int64_t> arrayShape);

  bool isInBounds(llvm::ArrayRef<InstrId> indices,
                  llvm::ArrayRef<int64_t> arrayShape) const;

  /// Returns an element of `array`. An empty array reads as zero.
  InstrId read(mlir::Value array, llvm::ArrayRef<InstrId> indices,
               scalar::Range range = {});
  mlir::Value arrayOf(const Instr &read) const { return arrays[read.imm]; }

  using Reader =
      llvm::function_ref<InstrId(mlir::Value, llvm::ArrayRef<InstrId>)>;
  /// Returns the element of `map` at `indices`, by copying its expression. Its
  /// reads go through `reader`, if one is given. If the map has reductions, the
  /// indices must not depend on a reduction's variable.
  InstrId instantiate(dag::MapOp map, llvm::ArrayRef<InstrId> indices,
                      Reader reader = nullptr);
  /// Translates one instruction as `instantiate` does, if it is one of the
  /// map's reads.
  std::optional<InstrId> translateRead(dag::MapOp map, const Instr &instr,
                                       llvm::ArrayRef<InstrId> indices,
                                       Reader reader = nullptr);

  MapBody body(llvm::ArrayRef<InstrId> results) const;
  /// Does what `body` does, but turns each read that only broadcasts into an
  /// Operand.
  MapBody mapBody(InstrId result) const;
  dag::MapOp create(mlir::OpBuilder &builder, mlir::Location location,
                    InstrId result) const;
  /// Makes `map`, which has this shape, compute `result`.
  void assignTo(dag::MapOp map, InstrId result) const;
  void assignTo(mlir::RewriterBase &rewriter, dag::MapOp map,
                InstrId result) const {
    rewriter.modifyOpInPlace(map, [&] { assignTo(map, result); });
  }

private:
  Shape extents;
  llvm::SmallVector<mlir::Value, 4> arrays;
  llvm::SmallDenseMap<mlir::Value, int64_t> numbers;
};

inline const Expr &exprOf(dag::MapOp map) { return map.getExpr().getValue(); }

/// Whether the map uses no index, and so suits operands of any shape.
inline bool isElementwise(dag::MapOp map) {
  return llvm::none_of(exprOf(map).instrs, [](const Instr &instr) {
    return instr.op == Opcode::At || instr.op == Opcode::Index ||
           instr.op == Opcode::Var;
  });
}

inline bool isMaterialized(mlir::Operation *op) {
  return bool(dag::materializedMark.of(op));
}

/// Replaces and erases `op`. The replacement takes over its placement and its
/// reasons to be in memory.
void replaceNode(mlir::RewriterBase &rewriter, mlir::Operation *op,
                 mlir::Value replacement);
inline void replaceNode(mlir::Operation *op, mlir::Value replacement) {
  mlir::IRRewriter rewriter(op);
  replaceNode(rewriter, op, replacement);
}

/// Whether nothing reads the op, and running it has no effect.
inline bool isDeadNode(mlir::Operation *op) {
  return op->use_empty() && mlir::isMemoryEffectFree(op);
}

/// Erases the ops that no output, send or check needs.
void eraseDeadNodes(mlir::Block &block);

} // namespace dagplan::fusion
