#pragma once

#include "dagplan/Compiler/Scalar/Simplifier.h"
#include "dagplan/Dialect/Dag/Reads.h"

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

/// An expression with the arrays that it reads, numbered by first use.
struct MapBody {
  Expr expr;
  llvm::SmallVector<mlir::Value, 4> operands;
};

/// Expressions over the elements of one shape that read arrays of the IR. In a
/// draft every read is an At.
class MapBuilder : public scalar::Simplifier {
public:
  explicit MapBuilder(llvm::ArrayRef<int64_t> shape);

  llvm::ArrayRef<int64_t> shape() const { return extents; }
  /// The element's own index.
  Indices indices();
  /// `indices` as NumPy's broadcasting applies them to an array of this shape.
  Indices broadcast(llvm::ArrayRef<InstrId> indices,
                    llvm::ArrayRef<int64_t> arrayShape);

  bool isInBounds(llvm::ArrayRef<InstrId> indices,
                  llvm::ArrayRef<int64_t> arrayShape) const;

  /// An empty array reads as zero.
  InstrId read(mlir::Value array, llvm::ArrayRef<InstrId> indices,
               scalar::Range range = {});
  mlir::Value arrayOf(const Instr &read) const { return arrays[read.imm]; }

  using Reader =
      llvm::function_ref<InstrId(mlir::Value, llvm::ArrayRef<InstrId>)>;
  /// The element of `map` at `indices`. Its reads go through `reader`, if
  /// given. If it has reductions, the indices are free of Vars.
  InstrId instantiate(dag::MapOp map, llvm::ArrayRef<InstrId> indices,
                      Reader reader = nullptr);
  /// One step of that: `instr`, if it is one of the map's reads.
  std::optional<InstrId> translateRead(dag::MapOp map, const Instr &instr,
                                       llvm::ArrayRef<InstrId> indices,
                                       Reader reader = nullptr);

  MapBody body(llvm::ArrayRef<InstrId> results) const;
  /// As `body`, with an Operand for each read that only broadcasts.
  MapBody mapBody(InstrId result) const;
  dag::MapOp create(mlir::OpBuilder &builder, mlir::Location location,
                    InstrId result) const;
  /// Makes `map`, which has this shape, compute `result`.
  void assignTo(dag::MapOp map, InstrId result) const;

private:
  Shape extents;
  llvm::SmallVector<mlir::Value, 4> arrays;
  llvm::SmallDenseMap<mlir::Value, int64_t> numbers;
};

inline const Expr &exprOf(dag::MapOp map) { return map.getExpr().getValue(); }

inline bool isMaterialized(mlir::Operation *op) {
  return bool(dag::materializedMark.of(op));
}

/// Replaces and erases `op`, and passes on the reasons to store it.
void replaceNode(mlir::Operation *op, mlir::Value replacement);

/// Whether nothing reads the op, and running it has no effect.
inline bool isDeadNode(mlir::Operation *op) {
  return op->use_empty() && mlir::isMemoryEffectFree(op);
}

/// Erases what no output, send or check needs.
void eraseDeadNodes(mlir::Block &block);

} // namespace dagplan::fusion
