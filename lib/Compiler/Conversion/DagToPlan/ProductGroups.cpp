// Lowers a large product as a BLAS does. A tile is a block of the result. For
// each slice of the sum, it packs the factors into the tile scratch, and then
// adds to a few rows of a few vectors at a time, in registers.

#include "CpuGroups.h"
#include "Footprints.h"
#include "GroupNotes.h"
#include "LaunchShares.h"
#include "LoopKernelBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/LargeProducts.h"

#include <bit>
#include <numeric>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Divides the rows or the columns into blocks that fit the registers, of which
/// a tile has up to `perTile`. The last block overlaps the one before it.
struct Blocking {
  int64_t extent, size, perTile = 1;

  int64_t blocks() const { return llvm::divideCeilSigned(extent, size); }
  int64_t tiles() const { return llvm::divideCeilSigned(blocks(), perTile); }
  /// Makes the tiles about equal, with at most `limit` elements each.
  void limitTo(int64_t limit) {
    perTile = std::max<int64_t>(limit / size, 1);
    perTile = llvm::divideCeilSigned(blocks(), tiles());
  }
};

class ProductLowering {
public:
  ProductLowering(dag::MapOp map, Buffers &buffers)
      : map(map), buffers(buffers), machine(buffers.machine),
        product(*matchLargeProduct(map, machine)), builder(map.getContext()) {
    // The sums take three quarters of the registers, or half if each has two
    // parts, and the factors take the rest.
    int64_t parts = isComplex(dag::dtypeOf(map)) ? 2 : 1;
    rows = {product.rows.size(), parts == 1 ? 6 : 4};
    rows.size = llvm::divideCeilSigned(rows.extent, rows.blocks());
    int64_t lanes = lanesPerVector(machine, exprOf(map));
    columns = {
        product.columns.size(),
        std::min(machine.vectorRegisters / 8 / parts * lanes,
                 int64_t(std::bit_floor(uint64_t(product.columns.size()))))};
    // Narrower blocks overlap less, and two vectors still hide the latency.
    if (columns.size > 2 * lanes &&
        4 * columns.blocks() * columns.size > 5 * columns.extent)
      columns.size /= 2;
    // A block of rows of the left factor stays in the first level of the cache,
    // and the tile's columns of the right one in the second.
    int64_t itemBytes = itemSize(dag::dtypeOf(map));
    int64_t depth = product.depth.size();
    int64_t maxSlice =
        machine.caches.level1Bytes * 5 / 8 / rows.size / itemBytes;
    // A long sum in single precision is more accurate in short slices, which
    // cost little where memory limits the speed.
    constexpr int64_t thinExtent = 64, longSum = 1024, shortSlice = 128;
    if (realType(dag::dtypeOf(map)) == DType::Float32 && depth > longSum &&
        std::min(rows.extent, columns.extent) < thinExtent)
      maxSlice = std::min(maxSlice, std::max(shortSlice, depth / shortSlice));
    if (int64_t last = product.depth.extents.back();
        last <= maxSlice && splitsTerms(product.left))
      run = last;
    slice = run * llvm::divideCeilSigned(
                      depth / run,
                      llvm::divideCeilSigned(depth / run, maxSlice / run));
    columns.limitTo(machine.caches.level2Bytes * 3 / 4 / maxSlice / itemBytes);
    // More rows repay the packing better, but the threads need enough tiles.
    constexpr int64_t maxRows = 384, minRows = 96, enoughTiles = 16;
    for (int64_t limit = maxRows; limit >= minRows; limit /= 2) {
      rows.limitTo(limit);
      if (tiles() >= enoughTiles)
        break;
    }
  }

  void lower() {
    builder.setInsertionPointToEnd(
        buffers.openGroup(map.getLoc(), tiles()).getBody());
    int64_t depth = product.depth.size();
    // A factor whose slice is small and contiguous is as good as packed.
    auto isCompact = [&](const Blocking &side) {
      return side.extent * slice * itemSize(dag::dtypeOf(map)) <=
             machine.caches.level1Bytes;
    };
    // A few rows do not repay packing the right factor, least of all if a block
    // takes several whole cache lines from each of its rows.
    constexpr int64_t wideBlockBytes = 256;
    bool isWide = columns.size * itemSize(dag::dtypeOf(map)) >= wideBlockBytes;
    bool isThin = rows.extent <= (isWide ? 32 : 3);
    if (!hasPlainColumns() || !(isThin || isCompact(columns)))
      packedRight = createTile(columns.perTile * slice * columns.size);
    if (runsAlongRows() && !isCompact(rows) && rows.extent >= packedRows)
      packedLeft = createTile(rows.perTile * slice * packedRows);
    if (slice < depth)
      sums =
          createTile(rows.perTile * rows.size * columns.perTile * columns.size);
    for (int64_t first = 0; first < depth; first += slice) {
      Interval terms{first, std::min(first + slice, depth)};
      if (packedRight)
        pack(product.right, columns, columns.size, packedRight, terms);
      if (packedLeft)
        pack(product.left, rows, packedRows, packedLeft, terms);
      multiply(terms);
    }
    buffers.closeGroup();
  }

private:
  /// A block of the left factor is packed as one vector of this many rows.
  static constexpr int64_t packedRows = 8;

  /// A block's number in the tile, and its first row or column.
  struct Block {
    InstrId number, start;
  };

  int64_t tiles() const {
    return product.batches.size() * rows.tiles() * columns.tiles();
  }

  Value createTile(int64_t elements) {
    return plan::TileOp::create(builder, map.getLoc(),
                                Buffers::typeFor(map, {elements}));
  }

  /// Whether the left factor's rows are neighbours in memory. Otherwise its
  /// terms are, and it is read where it is.
  bool runsAlongRows() const {
    dag::LoopSet ofRows = 0;
    for (InstrId index : product.rows.variables)
      ofRows |= product.scalars.loopsOf(index);
    return llvm::any_of(readsOf(product.left), [&](const Read &read) {
      return read.isInReduction() && (read.axes.back().loops & ofRows) &&
             read.axes.back().loops < dag::levelBit(0);
    });
  }

  /// Whether the right factor's terms are neighbours in memory, as in a
  /// product with a transposed matrix.
  bool runsAlongTerms() const {
    return product.depth.variables.size() == 1 &&
           llvm::any_of(readsOf(product.right), [&](const Read &read) {
             return read.isInReduction() &&
                    read.axes.back().loops == dag::levelBit(0) &&
                    read.loops() != dag::levelBit(0);
           });
  }

  /// Whether the right factor is an array whose last axis is the columns.
  bool hasPlainColumns() const {
    const MapBuilder &scalars = product.scalars;
    const Instr &right = scalars[product.right];
    return right.op == Opcode::At && product.columns.variables.size() == 1 &&
           right.args.back() == product.columns.variables[0] &&
           !splitsTerms(product.right);
  }

  /// Whether the factor has the axes of the sum apart or in another order, so
  /// that it would take a division to find a term from its number.
  bool splitsTerms(InstrId factor) const {
    const MapBuilder &scalars = product.scalars;
    ArrayRef<InstrId> vars = product.depth.variables;
    return vars.size() > 1 &&
           llvm::any_of(readsOf(factor), [&](const Read &read) {
             auto follows = [&](const Read::Axis &axis, InstrId var) {
               return axis.isPlain && axis.loops == scalars.loopsOf(var);
             };
             return read.isInReduction() &&
                    std::ranges::search(read.axes, vars, follows).empty();
           });
  }

  SmallVector<Read, 4> readsOf(InstrId factor) const {
    MapBody body = product.scalars.body(factor);
    return Reads(body.expr, body.operands, product.scalars.shape()).all;
  }

  /// Returns the tile's batch, and its place among the rows and the columns.
  SmallVector<InstrId> placeOfTile(LoopKernelBuilder &kernel) const {
    scalar::Simplifier &nest = kernel.nest();
    return nest.unflatten(
        nest.clamp(kernel.tile(), tiles()),
        {product.batches.size(), rows.tiles(), columns.tiles()});
  }

  Block loopOverBlocks(LoopKernelBuilder &kernel, const Blocking &side) const {
    scalar::Simplifier &nest = kernel.nest();
    InstrId first = nest.binaryWith(
        Opcode::Mul, placeOfTile(kernel)[&side == &rows ? 1 : 2], side.perTile);
    InstrId number = kernel.loop(
        nest.binaryWith(
            Opcode::Min,
            nest.binary(Opcode::Sub, nest.integer(side.blocks()), first),
            side.perTile),
        side.perTile);
    InstrId start =
        nest.binaryWith(Opcode::Mul, nest.add(first, number), side.size);
    return {number,
            nest.binaryWith(Opcode::Min, start, side.extent - side.size)};
  }

  /// Returns the indices of the result's element in this row and column.
  Indices indicesOf(LoopKernelBuilder &kernel, InstrId row,
                    InstrId column) const {
    scalar::Simplifier &nest = kernel.nest();
    Indices indices(product.scalars.shape().size(), nest.integer(0));
    for (auto [joint, position] :
         {std::pair(&product.batches, placeOfTile(kernel)[0]),
          std::pair(&product.rows, row), std::pair(&product.columns, column)})
      for (auto [variable, index] : llvm::zip_equal(
               joint->variables, nest.unflatten(position, joint->extents)))
        indices[product.scalars[variable].imm] = index;
    return indices;
  }

  /// Returns a factor of one term of the result's element at `indices`.
  InstrId factorAt(LoopKernelBuilder &kernel, InstrId factor,
                   const Indices &indices, InstrId term) {
    scalar::Simplifier &nest = kernel.nest();
    llvm::SmallDenseMap<int64_t, InstrId> counters;
    for (auto [var, counter] :
         llvm::zip_equal(product.depth.variables,
                         nest.unflatten(term, product.depth.extents)))
      counters[product.scalars[var].imm] = counter;
    MapBody body = product.scalars.body(factor);
    auto translate = [&](InstrId,
                         const Instr &instr) -> std::optional<InstrId> {
      if (instr.op == Opcode::Index)
        return indices[instr.imm];
      if (instr.op == Opcode::Var)
        return nest.add(counters.at(instr.imm), instr.args[0]);
      if (instr.op != Opcode::At)
        return kernel.literal(instr);
      Value array = body.operands[instr.imm];
      return kernel.read(buffers.dense(array),
                         nest.flatten(instr.args, dag::shapeOf(array)));
    };
    return nest.importResults(body.expr, translate).front();
  }

  /// The slices differ only in this parameter, and so share their kernels.
  InstrId firstTerm(LoopKernelBuilder &kernel, Interval terms) const {
    scalar::Simplifier &nest = kernel.nest();
    return nest.binaryWith(
        Opcode::Mul,
        nest.clamp(kernel.size(terms.lo / run),
                   (product.depth.size() - terms.size()) / run + 1),
        run);
  }

  /// Copies a slice of a factor, so that each block's terms follow each other.
  /// Each term has `width` elements, which include those of the block.
  void pack(InstrId factor, const Blocking &side, int64_t width, Value packed,
            Interval terms) {
    // A vector that stays within the last axis of the columns needs no division
    // for each lane.
    constexpr int64_t minLanes = 4;
    bool isColumns = &side == &columns;
    int64_t lanes = std::gcd(width, product.columns.extents.back());
    bool staysInAxis =
        isColumns && product.columns.extents.size() > 1 && lanes >= minLanes;
    if (!staysInAxis)
      lanes = width;
    // A transpose follows a few columns at a time, and loads several of their
    // terms at once.
    constexpr int64_t transposedTerms = 4;
    bool transposes =
        isColumns && terms.size() >= transposedTerms && runsAlongTerms();
    int64_t together = transposes ? transposedTerms : 1;
    if (transposes)
      lanes = std::min(lanes, lanesPerVector(machine, exprOf(map)));

    LoopKernelBuilder kernel;
    scalar::Simplifier &nest = kernel.nest();
    auto loop = [&](int64_t trips) {
      return kernel.loop(nest.integer(trips), trips);
    };
    auto loopOverTerms = [&] {
      InstrId number = loop(llvm::divideCeilSigned(terms.size(), together));
      return nest.binaryWith(Opcode::Min,
                             nest.binaryWith(Opcode::Mul, number, together),
                             terms.size() - together);
    };
    InstrId first = transposes ? nest.integer(0) : loopOverTerms();
    Block block = loopOverBlocks(kernel, side);
    InstrId vector = nest.binaryWith(Opcode::Mul, loop(width / lanes), lanes);
    if (transposes)
      first = loopOverTerms();
    InstrId lane = kernel.lane(lanes);
    InstrId zero = nest.integer(0);
    InstrId position = nest.add(
        nest.add(nest.binaryWith(Opcode::Min, block.start, side.extent - width),
                 vector),
        staysInAxis ? zero : lane);
    Indices indices = isColumns ? indicesOf(kernel, zero, position)
                                : indicesOf(kernel, position, zero);
    if (staysInAxis) {
      InstrId &last =
          indices[product.scalars[product.columns.variables.back()].imm];
      last = nest.add(last, lane);
    }
    for (int64_t k = 0; k < together; ++k) {
      InstrId term = nest.binaryWith(Opcode::Add, first, k);
      kernel.store(packed,
                   nest.scaleAdd(nest.scaleAdd(block.number, slice, term),
                                 width, nest.add(vector, lane)),
                   factorAt(kernel, factor, indices,
                            nest.add(firstTerm(kernel, terms), term)));
    }
    kernel.closeNest();
    shareLaunch(kernel.createLaunch(builder, map.getLoc()), map, machine);
  }

  void multiply(Interval terms) {
    LoopKernelBuilder kernel;
    scalar::Simplifier &nest = kernel.nest();
    Block row = loopOverBlocks(kernel, rows);
    Block column = loopOverBlocks(kernel, columns);
    InstrId lane = kernel.lane(columns.size);
    Indices counters{
        nest.var(0, nest.integer(0), nest.integer(terms.size() / run))};
    InstrId term = counters[0];
    if (run > 1) {
      counters.push_back(nest.var(1, nest.integer(0), nest.integer(run)));
      term = nest.scaleAdd(term, run, counters[1]);
    }
    InstrId inWholeSum = nest.add(firstTerm(kernel, terms), term);
    InstrId right = packedRight
                        ? kernel.read(packedRight,
                                      nest.scaleAdd(nest.scaleAdd(column.number,
                                                                  slice, term),
                                                    columns.size, lane))
                        : factorAt(kernel, product.right,
                                   indicesOf(kernel, nest.integer(0),
                                             nest.add(column.start, lane)),
                                   inWholeSum);
    InstrId inPackedRows =
        nest.scaleAdd(nest.scaleAdd(row.number, slice, term), packedRows,
                      nest.binaryWith(Opcode::Max,
                                      nest.binaryWith(Opcode::Sub, row.start,
                                                      rows.extent - packedRows),
                                      0));
    InstrId inSums =
        nest.scaleAdd(nest.scaleAdd(row.number, columns.perTile, column.number),
                      rows.size * columns.size, lane);
    for (int64_t k = 0; k < rows.size; ++k) {
      Indices indices = indicesOf(
          kernel, nest.binaryWith(Opcode::Add, row.start, k), nest.integer(0));
      InstrId left =
          packedLeft ? kernel.read(packedLeft, nest.binaryWith(Opcode::Add,
                                                               inPackedRows, k))
                     : factorAt(kernel, product.left, indices, inWholeSum);
      InstrId sum = nest.binary(Opcode::Mul, left, right);
      for (InstrId counter : llvm::reverse(counters))
        sum = nest.reduce(Opcode::Add, counter, sum);
      InstrId offset = nest.binaryWith(Opcode::Add, inSums, k * columns.size);
      if (terms.lo > 0)
        sum = nest.add(sum, kernel.read(sums, offset));
      if (terms.hi < product.depth.size()) {
        kernel.store(sums, offset, sum);
        continue;
      }
      InstrId line = nest.flatten(indices, dag::shapeOf(map));
      kernel.store(buffers.dense(map),
                   nest.add(line, nest.add(column.start, lane)), sum);
    }
    kernel.closeNest();
    plan::LaunchOp launch = kernel.createLaunch(builder, map.getLoc());
    // The launch that writes the result accounts for all its arithmetic.
    if (terms.hi < product.depth.size())
      return shareLaunch(launch, map, machine);
    noteWork(launch, map, machine);
    // With the batches first, a tile of whole rows is one range of the result.
    if (columns.tiles() == 1 &&
        llvm::all_of(product.batches.variables, [&](InstrId index) {
          return product.scalars[index].imm <
                 product.scalars[product.rows.variables[0]].imm;
        }))
      recordFootprint(launch, {1, rows.extent * columns.extent, rows.tiles(),
                               rows.perTile * rows.size * columns.extent});
  }

  dag::MapOp map;
  Buffers &buffers;
  const Machine &machine;
  LargeProduct product;
  OpBuilder builder;
  Blocking rows{}, columns{};
  /// The most terms of the sum that are packed at once.
  int64_t slice = 0;
  /// A slice consists of runs of this many terms, which get a loop of their
  /// own.
  int64_t run = 1;
  /// Those of these that are needed lie in the tile scratch.
  Value packedRight, packedLeft, sums;
};

} // namespace

void lowerLargeProduct(dag::MapOp map, Buffers &buffers) {
  ProductLowering(map, buffers).lower();
}

} // namespace dagplan::conversion
