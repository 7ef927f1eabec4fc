// Lowers a scatter whose indices are not known while planning to one CPU loop
// over its entries. That keeps their order, and is far cheaper than sorting
// them so that threads could share the rows.

#include "CpuGroups.h"
#include "GroupNotes.h"
#include "LoopKernelBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/WrapIndex.h"

#include <numeric>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {

void lowerScatterInPlace(dag::ScatterOp op, Buffers &buffers) {
  RowSplit split(dag::shapeOf(op), 0);
  assert(split.rows > 1 && "the load of a single row would leave the loop");
  DType dtype = dag::dtypeOf(op);
  int64_t count = dag::sizeOf(op.getIndices());
  // Vectors must not overlap, because each adds to what is in memory.
  int64_t lanes =
      std::gcd(split.inner, buffers.machine.vectorBytes / itemSize(dtype));

  LoopKernelBuilder kernel;
  scalar::Simplifier &nest = kernel.nest();
  InstrId entry = kernel.loop(nest.integer(count), count);
  InstrId vector =
      kernel.loop(nest.integer(split.inner / lanes), split.inner / lanes);
  InstrId column = nest.scaleAdd(vector, lanes, kernel.lane(lanes));
  InstrId row = wrapIndex(
      nest, kernel.read(buffers.dense(op.getIndices()), entry), split.rows);
  InstrId target = nest.scaleAdd(row, split.inner, column);
  InstrId value =
      nest.cast(kernel.read(buffers.dense(op.getValues()),
                            nest.scaleAdd(entry, split.inner, column)),
                dtype);
  bool adds = op.getCombine() == "add";
  if (adds)
    value = nest.binary(dtype == DType::Bool ? Opcode::Or : Opcode::Add,
                        kernel.read(buffers.dense(op), target), value);
  kernel.store(buffers.dense(op), target, value);
  kernel.closeNest();

  auto builder =
      OpBuilder::atBlockEnd(buffers.openGroup(op.getLoc(), 1).getBody());
  noteNode(kernel.createLaunch(builder, op.getLoc()), op,
           adds && isInexact(dtype) ? count * split.inner : 0);
  buffers.closeGroup();
}

} // namespace dagplan::conversion
