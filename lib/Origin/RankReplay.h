// Repeats one rank's step, an op at a time and in the order of the graph.

#pragma once

#include "ExternCalls.h"
#include "Mailbox.h"
#include "dagplan/Runtime/Core/FailedStep.h"

namespace dagplan::origin {

/// It computes only the elements that are needed, and drops an array after its
/// last reader. The rank must have only maps, updates, messages and external
/// calls left to compute.
class RankReplay {
public:
  /// Throws an Error if the graph does not have the plan's inputs and outputs.
  RankReplay(dag::RankOp rank, const runtime::FailedRank &failed, int64_t step);

  /// Chooses what `advance` computes: some elements of the `kept` arrays, and
  /// the rank's messages if it `sends`.
  void start(llvm::ArrayRef<std::pair<mlir::Value, Selection>> kept,
             bool sends);
  /// Runs all ops whose operands exist, and returns whether there were any.
  bool advance(Mailbox &mailbox);
  bool isDone() const { return pending.empty(); }
  /// `array` must have been kept.
  const ValuesRef &valuesOf(mlir::Value array) const {
    return slots.at(array).values;
  }

  mlir::Value outputOf(const runtime::BadResult &result);
  mlir::Operation *opAt(Origin origin) const { return ops[origin.op]; }

  dag::RankOp rank;
  const runtime::FailedRank &failed;
  ExternCalls externCalls;

private:
  struct Slot {
    ValuesRef values;
    int64_t readersLeft = 0;
    Selection needed = Selection::none();
  };

  /// Computes the index arrays that follow from integers alone. They tell
  /// which elements a gather needs before its operand is computed.
  void computeIndexArrays();
  /// Returns null for each operand that is no such array.
  llvm::SmallVector<ValuesRef> indexArraysOf(mlir::Operation *op) const;
  void addReader(mlir::Value array, const Selection &elements);
  /// Returns false if the op must wait.
  bool tryRun(uint32_t position, Mailbox &mailbox);
  ValuesRef compute(mlir::Operation *op, const Selection &selection,
                    llvm::ArrayRef<ValuesRef> operands, Origin here);
  void callExtern(dag::ExternOp op, llvm::ArrayRef<ValuesRef> operands,
                  Origin here);

  int64_t step;
  std::vector<mlir::Operation *> ops;
  llvm::DenseMap<mlir::Value, ValuesRef> indexArrays;
  /// Only the arrays that are needed have a slot.
  llvm::DenseMap<mlir::Value, Slot> slots;
  std::vector<uint32_t> pending;
};

} // namespace dagplan::origin
