// Lowers a cumulative sum to CPU kernels that add its terms in order. Each
// iteration starts from the sum that the one before it has stored, so a tile
// holds the whole axis, and threads share only the other axes.

#include "CpuGroups.h"
#include "GroupNotes.h"
#include "LoopKernelBuilder.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

class ScanLowering {
public:
  ScanLowering(dag::CumsumOp op, Buffers &buffers)
      : op(op), buffers(buffers), input(buffers.dense(op.getInput())),
        sums(buffers.dense(op)),
        split(dag::shapeOf(op), static_cast<int64_t>(op.getAxis())) {
    const Machine &machine = buffers.machine;
    int64_t itemBytes = itemSize(dag::dtypeOf(op));
    // A short line stays scalar, because its last vector would overlap the one
    // before it, and a load that spans two recent stores must wait for both.
    int64_t fullVector = std::max<int64_t>(machine.vectorBytes / itemBytes, 1);
    lanes = split.inner >= 4 * fullVector ? fullVector : 1;
    // The segments are long enough for the hardware to prefetch along them.
    constexpr int64_t segmentBytes = 2048;
    width = std::min(segmentBytes / itemBytes, split.inner);
    segments = split.inner / width;
    constexpr int64_t minTileElements = 4096;
    blocksPerTile = std::clamp<int64_t>(minTileElements / width / split.rows, 1,
                                        split.outer);
  }

  void lower() {
    // Reloading a sum takes longer than an addition, so one iteration makes
    // several. Different positions along a line hide that time for each other.
    int64_t unrolling = split.inner == 1 ? 16 : 4;
    int64_t head = (split.rows - 1) % unrolling + 1;
    int64_t tiles =
        llvm::divideCeilSigned(split.outer, blocksPerTile) * segments;
    auto builder =
        OpBuilder::atBlockEnd(buffers.openGroup(op.getLoc(), tiles).getBody());
    launch(builder, 0, 1, head);
    if (head < split.rows)
      launch(builder, head, (split.rows - head) / unrolling, unrolling);
    buffers.closeGroup();
  }

private:
  /// Opens the loop over the tile's part of the axes before the summed one.
  InstrId loopOverBlocks(LoopKernelBuilder &kernel) const {
    scalar::Simplifier &nest = kernel.nest();
    InstrId first = nest.binaryWith(
        Opcode::Mul, nest.binaryWith(Opcode::FloorDiv, kernel.tile(), segments),
        blocksPerTile);
    InstrId left = nest.binary(Opcode::Sub, nest.integer(split.outer), first);
    return nest.add(
        first, kernel.loop(nest.binaryWith(Opcode::Min, left, blocksPerTile),
                           blocksPerTile));
  }

  /// Opens the loop over the tile's part of the axes after the summed one. The
  /// last segment also takes the remainder.
  InstrId loopAlongSegment(LoopKernelBuilder &kernel) const {
    scalar::Simplifier &nest = kernel.nest();
    InstrId segment = nest.binaryWith(Opcode::Mod, kernel.tile(), segments);
    InstrId length = nest.select(
        nest.binaryWith(Opcode::Lt, segment, segments - 1), nest.integer(width),
        nest.integer(split.inner - (segments - 1) * width));
    InstrId vector = kernel.loop(
        nest.binaryWith(Opcode::FloorDiv,
                        nest.binaryWith(Opcode::Add, length, lanes - 1), lanes),
        2 * width);
    InstrId start =
        nest.binary(Opcode::Min, nest.binaryWith(Opcode::Mul, vector, lanes),
                    nest.binaryWith(Opcode::Sub, length, lanes));
    return nest.add(nest.scaleAdd(segment, width, kernel.lane(lanes)), start);
  }

  /// Adds a launch that makes `trips` times `count` sums, from index `first`
  /// on.
  void launch(OpBuilder &builder, int64_t first, int64_t trips, int64_t count) {
    LoopKernelBuilder kernel;
    scalar::Simplifier &nest = kernel.nest();
    InstrId block = loopOverBlocks(kernel);
    InstrId index = nest.scaleAdd(kernel.loop(nest.integer(trips), trips),
                                  count, nest.integer(first));
    InstrId start = nest.scaleAdd(nest.scaleAdd(block, split.rows, index),
                                  split.inner, loopAlongSegment(kernel));
    auto offset = [&](int64_t k) {
      return nest.binaryWith(Opcode::Add, start, k * split.inner);
    };
    std::optional<InstrId> sum;
    if (first > 0)
      sum = kernel.read(sums, offset(-1));
    for (int64_t k = 0; k < count; ++k) {
      InstrId term = nest.cast(kernel.read(input, offset(k)), dag::dtypeOf(op));
      sum = sum ? nest.add(*sum, term) : term;
      kernel.store(sums, offset(k), *sum);
    }
    kernel.closeNest();
    int64_t additions = split.rowElements() * (trips * count - (first == 0));
    noteNode(kernel.createLaunch(builder, op.getLoc()), op,
             isInexact(dag::dtypeOf(op)) ? additions : 0);
  }

  dag::CumsumOp op;
  Buffers &buffers;
  Value input, sums;
  /// Its rows are the axis that is summed along.
  RowSplit split;
  int64_t lanes, width, segments, blocksPerTile;
};

} // namespace

void lowerCumulativeSum(dag::CumsumOp op, Buffers &buffers) {
  ScanLowering(op, buffers).lower();
}

} // namespace dagplan::conversion
