// Lowers a group that is tiled by rows to CPU kernels. A tile's rows are
// transposed to lie side by side, so that each lane of a vector computes one
// row.

#include "BufferReuse.h"
#include "Bundles.h"
#include "CpuGroups.h"
#include "Footprints.h"
#include "GroupNotes.h"
#include "LoopKernelBuilder.h"
#include "Prefetcher.h"
#include "RowLoops.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Dialect/Dag/NodeShares.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

class RowGroupLowering {
public:
  RowGroupLowering(ArrayRef<dag::MapOp> maps, Buffers &buffers,
                   const Machine &machine)
      : buffers(buffers), machine(machine), tileRows(buffers.tileRows),
        rows(dag::shapeOf(maps[0]->getResult(0))[rowAxisOf(maps[0])]),
        source(dag::groupOf(maps[0])),
        builder(OpBuilder::atBlockEnd(
            buffers
                .openGroup(maps[0]->getLoc(),
                           llvm::divideCeilSigned(rows, tileRows))
                .getBody())) {
    auto group = cast<plan::GroupOp>(builder.getBlock()->getParentOp());
    if (Prefetcher::isWorthwhile(maps, int64_t(group.getTiles()),
                                 machine.caches))
      prefetcher.emplace(group, rows, tileRows, machine.caches);
    SmallVector<Value> denseResults;
    for (dag::MapOp map : maps)
      if (storageOf(map, rowAxisOf(map)) == Storage::Dense)
        denseResults.push_back(map);
    formBundles(denseResults, buffers);
  }

  void finish() {
    if (prefetcher)
      prefetcher->finish(buffers);
    buffers.closeGroup();
  }

  void lower(const Stage &stage) {
    int64_t rowAxis = rowAxisOf(stage.maps[0]);
    MapBuilder merged(stage.shape());
    MapBody body = stage.merge(merged);
    Reads reads(body.expr, body.operands, stage.shape());
    reuse.beginStage(stage, body, reads);
    SmallVector<size_t> denseResults;
    for (auto [position, result] : llvm::enumerate(stage.results)) {
      Storage storage = storageOf(result, rowAxis);
      if (storage == Storage::Tiled)
        reuse.reuseFor(stage, position, /*isTiled=*/true);
      tiles[{result, rowAxis}] = storage == Storage::Tiled
                                     ? tiledResult(result, rowAxis)
                                     : createTile(result, rowAxis);
      if (storage == Storage::Dense)
        denseResults.push_back(position);
      if (storage == Storage::Tiled && prefetcher)
        prefetcher->addTiled(tiles[{result, rowAxis}], /*isWritten=*/true);
    }
    launchKernel(stage, body, reads, rowAxis);
    reuse.endStage();
    for (size_t position : denseResults) {
      if (const Bundle *bundle = buffers.bundleOf(stage.results[position])) {
        if (++fieldsDone[bundle] == bundle->fields.size())
          copyBundle(*bundle, /*toTile=*/false);
        continue;
      }
      reuse.reuseFor(stage, position, /*isTiled=*/false);
      transpose(stage.results[position], rowAxis, /*toTile=*/false);
    }
  }

private:
  enum class Storage : uint8_t { Scratch, Tiled, Dense };

  /// A value that later groups only read by its rows stays in the tiled layout.
  Storage storageOf(Value value, int64_t rowAxis) const {
    if (isMaterialized(value.getDefiningOp()))
      return Storage::Dense;
    Storage storage = Storage::Scratch;
    for (Operation *user : value.getUsers()) {
      if (dag::groupOf(user) == source)
        continue;
      if (!dag::rowAxisMark.valueOf(user))
        return Storage::Dense;
      for (const Read &read : Reads(cast<dag::MapOp>(user)).all)
        if (read.array == value && read.followsRows(rowAxisOf(user)) != rowAxis)
          return Storage::Dense;
      storage = Storage::Tiled;
    }
    return storage;
  }

  Value tiledResult(Value result, int64_t axis) {
    Value reused = buffers.tiled(result, axis);
    return reused ? reused : buffers.createTiled(result, axis);
  }

  Value createTile(Value array, int64_t axis) {
    int64_t elements = RowSplit(dag::shapeOf(array), axis).rowElements();
    return plan::TileOp::create(builder, array.getLoc(),
                                Buffers::typeFor(array, {elements, tileRows}));
  }

  void transpose(Value array, int64_t axis, bool toTile) {
    RowSplit split(dag::shapeOf(array), axis);
    Value dense = buffers.dense(array);
    Value tile = tiles.at({array, axis});
    if (prefetcher)
      prefetcher->addRows(dense, split, /*isWritten=*/!toTile);
    auto launch = plan::LaunchOp::create(
        builder, array.getLoc(),
        plan::TransposeKernelAttr::get(builder.getContext(), toTile,
                                       itemSize(dag::dtypeOf(array)),
                                       split.outer, split.inner, tileRows),
        toTile ? dense : tile, toTile ? tile : dense, ArrayRef(rows));
    recordFootprint(launch, {split.outer, tileRows * split.inner, 1, 1});
  }

  /// Does what `transpose` does, for all the fields of a bundle.
  void copyBundle(const Bundle &bundle, bool toTile) {
    RowSplit split(dag::shapeOf(bundle.buffer), 0);
    int64_t stride = dag::shapeOf(bundle.buffer).back();
    int64_t columns = split.inner / stride;
    int64_t lanes = std::min(
        tileRows, machine.vectorBytes / itemSize(dag::dtypeOf(bundle.buffer)));
    LoopKernelBuilder kernel;
    scalar::Simplifier &nest = kernel.nest();
    InstrId column = kernel.loop(nest.integer(columns), columns);
    InstrId vector =
        kernel.loop(nest.integer(tileRows / lanes), tileRows / lanes);
    InstrId rowInTile = nest.scaleAdd(vector, lanes, kernel.lane(lanes));
    InstrId inTile = nest.scaleAdd(column, tileRows, rowInTile);
    InstrId first = nest.scaleAdd(
        nest.scaleAdd(kernel.tile(), tileRows, rowInTile), split.inner,
        nest.binaryWith(Opcode::Mul, column, stride));
    dag::NodeShares shares;
    for (auto [number, field] : llvm::enumerate(bundle.fields)) {
      shares.add(field.getLoc(), 1);
      InstrId inBundle = nest.binaryWith(Opcode::Add, first, int64_t(number));
      if (toTile)
        kernel.store(tiles[{field, 0}] = createTile(field, 0), inTile,
                     kernel.read(bundle.buffer, inBundle));
      else
        kernel.store(bundle.buffer, inBundle,
                     kernel.read(tiles.at({field, 0}), inTile));
    }
    kernel.closeNest();
    plan::LaunchOp launch =
        kernel.createLaunch(builder, shares.attachTo(bundle.fields[0].getLoc()),
                            prefetcher ? prefetcher->queue() : nullptr);
    if (!prefetcher)
      return;
    prefetcher->addBundle(bundle.buffer, /*isWritten=*/!toTile);
    prefetcher->addLaunch(launch,
                          machine.costs.tileStore * double(split.inner));
  }

  /// Returns a buffer that holds the tile's rows of `array` side by side. If
  /// there is none yet, it adds a launch that transposes them.
  Value tileOf(Value array, int64_t axis) {
    if (Value known = tiles.lookup({array, axis}))
      return known;
    if (Value tiled = buffers.tiled(array, axis)) {
      if (prefetcher)
        prefetcher->addTiled(tiled, /*isWritten=*/false);
      return tiled;
    }
    if (const Bundle *bundle = buffers.bundleOf(array)) {
      copyBundle(*bundle, /*toTile=*/true);
      return tiles.at({array, axis});
    }
    Value tile = tiles[{array, axis}] = createTile(array, axis);
    transpose(array, axis, /*toTile=*/true);
    return tile;
  }

  InstrId tileOffset(LoopKernelBuilder &kernel, Value buffer, Value array,
                     int64_t axis, Indices indices, InstrId rowInTile) const {
    scalar::Simplifier &nest = kernel.nest();
    Shape shape(dag::shapeOf(array));
    shape.erase(shape.begin() + axis);
    indices.erase(indices.begin() + axis);
    if (!buffer.getDefiningOp<plan::TileOp>())
      rowInTile = nest.scaleAdd(kernel.tile(),
                                llvm::product_of(shape) * tileRows, rowInTile);
    shape.push_back(tileRows);
    indices.push_back(nest.integer(0));
    return nest.add(rowInTile, nest.flatten(indices, shape));
  }

  /// Returns the indices of the current element, and its row within the tile.
  std::pair<Indices, InstrId> openLoops(LoopKernelBuilder &kernel,
                                        const RowLoops &loops,
                                        ArrayRef<int64_t> shape,
                                        int64_t rowAxis) const {
    scalar::Simplifier &nest = kernel.nest();
    auto loop = [&](int64_t trips) {
      return kernel.loop(nest.integer(trips), trips);
    };
    Indices indices(shape.size());
    auto loopAlong = [&](int64_t axis) {
      if (axis == rowAxis)
        return;
      int64_t count = axis == loops.unrolling.axis ? loops.unrolling.count : 1;
      InstrId block = loop(llvm::divideCeilSigned(shape[axis], count));
      // The last block overlaps the one before it, so there is no remainder.
      indices[axis] = nest.binaryWith(
          Opcode::Min, nest.binaryWith(Opcode::Mul, block, count),
          shape[axis] - count);
    };
    if (loops.areVectorsInnermost)
      llvm::for_each(llvm::seq(std::ssize(shape)), loopAlong);
    InstrId vector = loop(tileRows / loops.lanes);
    InstrId rowInTile =
        nest.scaleAdd(vector, loops.lanes, kernel.lane(loops.lanes));
    if (!loops.areVectorsInnermost)
      llvm::for_each(llvm::seq(std::ssize(shape)), loopAlong);
    indices[rowAxis] = nest.binary(
        Opcode::Min, nest.scaleAdd(kernel.tile(), tileRows, rowInTile),
        kernel.size(rows - 1));
    return {indices, rowInTile};
  }

  void launchKernel(const Stage &stage, const MapBody &body, const Reads &reads,
                    int64_t rowAxis) {
    ArrayRef<int64_t> shape = stage.shape();
    RowLoops loops =
        chooseRowLoops(stage, body, reads, rowAxis, tileRows, machine);
    const Unrolling &unrolling = loops.unrolling;
    LoopKernelBuilder kernel;
    scalar::Simplifier &nest = kernel.nest();
    auto [indices, rowInTile] = openLoops(kernel, loops, shape, rowAxis);

    // The copies of each result are stored together, so that the loads which
    // they share are soon done with.
    std::vector<SmallVector<std::pair<InstrId, InstrId>>> stores(
        stage.results.size());
    for (int64_t copy = 0; copy < unrolling.count; ++copy) {
      if (copy > 0)
        indices[unrolling.axis] =
            nest.binaryWith(Opcode::Add, indices[unrolling.axis], 1);
      auto translate = [&](InstrId id,
                           const Instr &instr) -> std::optional<InstrId> {
        if (instr.op == Opcode::Index)
          return indices[instr.imm];
        if (instr.op != Opcode::At)
          return kernel.literal(instr);
        const Read &read = readAt(reads, id);
        ArrayRef<int64_t> extents = dag::shapeOf(read.array);
        std::optional<int64_t> axis = read.followsRows(rowAxis);
        if (const Bundle *bundle = buffers.bundleOf(read.array);
            bundle && !axis) {
          Indices at{ArrayRef(instr.args)};
          at.push_back(nest.integer(llvm::find(bundle->fields, read.array) -
                                    bundle->fields.begin()));
          return kernel.read(bundle->buffer,
                             nest.flatten(at, dag::shapeOf(bundle->buffer)));
        }
        if (!axis || RowSplit(extents, *axis).rowElements() > maxRowElements)
          return kernel.read(buffers.dense(read.array),
                             nest.flatten(instr.args, extents));
        Value tile = tileOf(read.array, *axis);
        return kernel.read(tile, tileOffset(kernel, tile, read.array, *axis,
                                            Indices(ArrayRef(instr.args)),
                                            rowInTile));
      };
      auto values = nest.importResults(body.expr, translate);
      for (auto [result, value, copies] :
           llvm::zip_equal(stage.results, values, stores))
        copies.emplace_back(tileOffset(kernel, tiles.at({result, rowAxis}),
                                       result, rowAxis, indices, rowInTile),
                            value);
    }
    for (auto [result, copies] : llvm::zip_equal(stage.results, stores))
      for (auto [offset, value] : copies)
        kernel.store(tiles.at({result, rowAxis}), offset, value);
    kernel.closeNest();
    plan::LaunchOp launch =
        kernel.createLaunch(builder, stage.results.back().getLoc(),
                            prefetcher ? prefetcher->queue() : nullptr);
    noteWork(launch, stage.maps, machine);
    if (!prefetcher)
      return;
    prefetcher->addGathers(body, reads, shape, rowAxis, buffers);
    // A product takes about a fifth of its nominal cost, because its arithmetic
    // is fused and hides its loads.
    double cost = scalar::Scopes(body.expr).cost() *
                  (reads.reuseAxis(shape, rowAxis) ? 0.2 : 1);
    prefetcher->addLaunch(
        launch, 1 + cost * double(RowSplit(shape, rowAxis).rowElements()));
  }

  Buffers &buffers;
  const Machine &machine;
  int64_t tileRows, rows;
  /// The group that is being lowered.
  dag::GroupOp source;
  OpBuilder builder;
  /// The buffer that holds a tile's rows, by array and axis of rows.
  DenseMap<std::pair<Value, int64_t>, Value> tiles;
  /// How many fields of each bundle that the group writes are computed.
  DenseMap<const Bundle *, size_t> fieldsDone;
  std::optional<Prefetcher> prefetcher;
  BufferReuse reuse{buffers, source};
};

/// Returns the most rows for which the arrays of every row group still take
/// only a small part of the nearest cache, or 0 if there are too few rows to
/// gain.
int64_t rowsOfLightTiles(dag::RankOp rank, const Machine &machine) {
  constexpr int64_t maxTileRows = 64, manyRows = 4096;
  int64_t mostRows = 0;
  int64_t rowBytes = 1;
  for (dag::GroupOp group : rank.getOps<dag::GroupOp>()) {
    auto maps = group.getOps<dag::MapOp>();
    dag::MapOp first = *maps.begin();
    if (!dag::rowAxisMark.of(first))
      continue;
    int64_t rows = dag::shapeOf(first)[rowAxisOf(first)];
    DenseSet<Value> arrays;
    for (dag::MapOp map : maps) {
      arrays.insert(map);
      arrays.insert_range(map.getInputs());
    }
    int64_t bytes = 0;
    for (Value array : arrays)
      bytes +=
          std::min(plan::bytesOf(array) / rows, machine.caches.level1Bytes);
    mostRows = std::max(mostRows, rows);
    rowBytes = std::max(rowBytes, bytes);
  }
  auto fitting = uint64_t(machine.caches.level1Bytes / 4 / rowBytes);
  return mostRows < manyRows
             ? 0
             : std::min(int64_t(std::bit_floor(fitting)), maxTileRows);
}

} // namespace

/// A tile fills two vectors of doubles, so that each element of a matrix serves
/// two products. Where a group has so many maps that their arithmetic outweighs
/// the products, one vector is better, because the tile then takes less cache.
/// Where all groups are light, longer tiles spread the cost of each launch.
int64_t chooseTileRows(dag::RankOp rank, const Machine &machine) {
  constexpr int64_t minRows = 8, manyMaps = 1024;
  bool isLong =
      llvm::any_of(rank.getOps<dag::GroupOp>(), [](dag::GroupOp group) {
        return llvm::count_if(group.getOps<dag::MapOp>(), [](dag::MapOp map) {
                 return dag::rowAxisMark.of(map) &&
                        dag::dtypeOf(map) == DType::Float64;
               }) >= manyMaps;
      });
  return std::max({machine.vectorBytes / (isLong ? 8 : 4), minRows,
                   rowsOfLightTiles(rank, machine)});
}

void lowerRowGroup(ArrayRef<dag::MapOp> group, Buffers &buffers,
                   const Machine &machine) {
  RowGroupLowering lowering(group, buffers, machine);
  auto maxPerStage = [&](dag::MapOp map) {
    return maxPerRowStage(map, buffers.tileRows, machine);
  };
  for (const Stage &stage : cutIntoStages(group, maxPerStage))
    lowering.lower(stage);
  lowering.finish();
}

} // namespace dagplan::conversion
