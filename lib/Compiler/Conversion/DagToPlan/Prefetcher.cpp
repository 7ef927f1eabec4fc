// Lists the cache lines that each tile of a row group will touch, and divides
// their prefetches among the group's launches.

#include "Prefetcher.h"

#include "dagplan/Compiler/Transforms/Fusion/Constants.h"

#include "llvm/Support/xxhash.h"

#include <numeric>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

constexpr int64_t lineBytes = plan::PrefetchKernelAttr::lineBytes;
/// A longer gathered row is left to the hardware's prefetcher.
constexpr int64_t maxGatheredRowBytes = 1024;
/// A gathered line is assumed to stay in the cache for this many tiles. The
/// model of that cache has a prime number of lines, so that strides spread over
/// it.
constexpr int64_t tilesRemembered = 2;
constexpr int64_t linesRemembered = 32749;

} // namespace

bool Prefetcher::isWorthwhile(ArrayRef<dag::MapOp> maps, int64_t tiles,
                              codegen::Caches caches) {
  // With fewer tiles, each thread has too few to prefetch ahead.
  constexpr int64_t minTiles = 16;
  DenseSet<Value> seen;
  int64_t bytes = 0;
  for (dag::MapOp map : maps) {
    seen.insert(map);
    for (Value input : map.getInputs())
      if (seen.insert(input).second)
        bytes += plan::bytesOf(input);
  }
  return tiles >= minTiles && bytes >= caches.level2Bytes;
}

Prefetcher::Prefetcher(plan::GroupOp group, int64_t rows, int64_t tileRows,
                       codegen::Caches caches)
    : group(group), rows(rows), tileRows(tileRows), caches(caches),
      lines(maxRunLines) {
  std::iota(lines.begin(), lines.end(), 0);
  auto builder = OpBuilder::atBlockBegin(group.getBody());
  queueBuffer = plan::TileOp::create(
      builder, group.getLoc(), MemRefType::get({0}, builder.getI64Type()));
}

void Prefetcher::addRun(Value buffer, int64_t offset, int64_t bytes,
                        bool isWritten, int64_t maxLines) {
  if (!added.emplace(buffer.getAsOpaquePointer(), offset, nullptr).second)
    return;
  if (!writes.contains(buffer))
    (isWritten ? writes : reads).insert(buffer);
  int64_t count = std::min(llvm::divideCeilSigned(bytes, lineBytes), maxLines);
  for (int64_t line = 0; line < count; line += maxRunLines)
    streams.push_back({buffer, std::min(count - line, maxRunLines),
                       offset + line * lineBytes, bytes, 0, 0});
}

void Prefetcher::addBundle(Value buffer, bool isWritten) {
  addRun(buffer, 0, plan::bytesOf(buffer) / dag::shapeOf(buffer)[0] * tileRows,
         isWritten, caches.level2Bytes / 4 / lineBytes);
}

void Prefetcher::addRows(Value buffer, const RowSplit &split, bool isWritten) {
  // Each index of the outer axes is a stream, which takes launch parameters.
  constexpr int64_t maxLayers = 16;
  int64_t rowBytes = split.inner * itemSize(dag::dtypeOf(buffer));
  for (int64_t layer = 0; layer < std::min(split.outer, maxLayers); ++layer)
    addRun(buffer, layer * rows * rowBytes, tileRows * rowBytes, isWritten);
}

void Prefetcher::addTiled(Value buffer, bool isWritten) {
  addRun(buffer, 0, plan::bytesOf(buffer) / dag::shapeOf(buffer)[0], isWritten,
         caches.level2Bytes / 4 / lineBytes);
}

/// Appends to `lines` what each tile gathers, without the tile's own rows and
/// what recent tiles have fetched. All tiles get lists of one length, which is
/// enough for nine in ten of them. `ownRows` of the source's rows belong to
/// each row of the group.
Prefetcher::Stream Prefetcher::listLines(const scalar::ConstantArray &entries,
                                         const RowSplit &tableSplit,
                                         int64_t sourceRows, int64_t ownRows,
                                         int64_t rowBytes, int64_t maxLines) {
  auto tiles = static_cast<int64_t>(group.getTiles());
  // This models a direct-mapped cache. An entry has a line, and the last tile
  // that touched it.
  std::vector<std::pair<int64_t, int64_t>> recent(linesRemembered, {-1, 0});
  std::vector<SmallVector<uint32_t, 0>> lists(tiles + 1);
  for (int64_t tile = 0; tile < tiles; ++tile) {
    auto touch = [&](int64_t row, bool isListed) {
      row = std::clamp<int64_t>(row, 0, sourceRows - 1);
      for (int64_t line = row * rowBytes / lineBytes;
           line * lineBytes < (row + 1) * rowBytes; ++line) {
        auto [lastLine, lastTile] =
            std::exchange(recent[line % linesRemembered], {line, tile});
        if (isListed &&
            (lastLine != line || lastTile <= tile - tilesRemembered) &&
            std::ssize(lists[tile]) < maxLines)
          lists[tile].push_back(line);
      }
    };
    int64_t end = std::min((tile + 1) * tileRows, rows);
    for (int64_t row = tile * tileRows * ownRows; row < end * ownRows; ++row)
      touch(row, /*isListed=*/false);
    for (int64_t layer = 0; layer < tableSplit.outer; ++layer)
      for (int64_t k = (layer * rows + tile * tileRows) * tableSplit.inner;
           k < (layer * rows + end) * tableSplit.inner; ++k)
        touch(entries.element(k), /*isListed=*/true);
  }
  auto lengths = llvm::map_to_vector(
      lists, [](const auto &list) { return std::ssize(list); });
  std::ranges::nth_element(lengths, lengths.begin() + tiles * 9 / 10);
  int64_t count = lengths[tiles * 9 / 10];
  Stream stream{nullptr, count, 0, 0, std::ssize(lines), count};
  for (auto &list : lists) {
    list.resize(count, list.empty() ? 0 : list.back());
    llvm::append_range(lines, list);
  }
  return stream;
}

void Prefetcher::addGather(Value buffer, const RowSplit &split, int64_t outer,
                           Value table, const RowSplit &tableSplit) {
  int64_t rowBytes = split.inner * itemSize(dag::dtypeOf(buffer));
  int64_t offset = outer * split.rows * rowBytes;
  if (rowBytes > maxGatheredRowBytes ||
      split.rows * rowBytes / lineBytes > INT32_MAX ||
      !added
           .emplace(buffer.getAsOpaquePointer(), offset,
                    table.getAsOpaquePointer())
           .second)
    return;
  if (split.rows == rows)
    addRun(buffer, offset, tileRows * rowBytes, /*isWritten=*/false);
  auto [entry, isNew] =
      listed.try_emplace({table.getAsOpaquePointer(), split.rows, rowBytes});
  if (isNew)
    entry->second =
        listLines(*constantArray(table), tableSplit, split.rows,
                  split.rows == rows ? 1 : 0, rowBytes, maxRunLines);
  if (entry->second.count == 0)
    return;
  reads.insert(buffer);
  Stream &stream = streams.emplace_back(entry->second);
  stream.buffer = buffer;
  stream.offset = offset;
}

/// A row of a bundle is long, so the fields of each element count as a row.
void Prefetcher::addBundleGather(Value buffer, const MapBody &body,
                                 InstrId read, ArrayRef<int64_t> shape,
                                 int64_t rowAxis) {
  ArrayRef<int64_t> extents = dag::shapeOf(buffer).drop_back();
  Expr indices = body.expr;
  indices.results.assign(body.expr[read].args.begin(),
                         body.expr[read].args.end());
  MapBuilder scalars(shape);
  InstrId element = scalars.flatten(
      scalars.importResults(
          indices,
          [&](InstrId, const Instr &instr) {
            return instr.op == Opcode::At
                       ? std::optional(
                             scalars.read(body.operands[instr.imm], instr.args))
                       : std::nullopt;
          }),
      extents);
  if (scalars.loopsOf(element) >= dag::levelBit(0) ||
      plan::bytesOf(buffer) / lineBytes > INT32_MAX)
    return;
  MapBody table = scalars.body(element);
  std::optional<std::string> bytes =
      evaluateConstants(table.expr, shape, table.operands);
  if (!bytes ||
      !added
           .emplace(buffer.getAsOpaquePointer(), llvm::xxh3_64bits(*bytes),
                    buffer.getAsOpaquePointer())
           .second)
    return;
  bool hasOwnRows = extents[0] == int64_t(group.getTiles()) * tileRows;
  if (hasOwnRows)
    addBundle(buffer, /*isWritten=*/false);
  Stream stream =
      listLines({DType::Int64, shape, *bytes}, {shape, rowAxis},
                llvm::product_of(extents),
                hasOwnRows ? llvm::product_of(extents.drop_front()) : 0,
                dag::shapeOf(buffer).back() * itemSize(dag::dtypeOf(buffer)),
                caches.level2Bytes / 4 / lineBytes);
  stream.buffer = buffer;
  if (stream.count == 0)
    return;
  reads.insert(buffer);
  streams.push_back(stream);
}

void Prefetcher::addGathers(const MapBody &body, const Reads &reads,
                            ArrayRef<int64_t> mapShape, int64_t rowAxis,
                            Buffers &buffers) {
  const Expr &expr = body.expr;
  std::set<std::pair<const Bundle *, Indices>> seen;
  for (const Read &read : reads.all) {
    if (const Bundle *bundle = buffers.bundleOf(read.array)) {
      if (!read.followsRows(rowAxis) &&
          seen.emplace(bundle, ArrayRef(expr[read.id].args)).second)
        addBundleGather(bundle->buffer, body, read.id, mapShape, rowAxis);
      continue;
    }
    ArrayRef<int64_t> shape = dag::shapeOf(read.array);
    int64_t outer = 0;
    size_t axis = 0;
    ArrayRef<InstrId> indices = expr[read.id].args;
    for (; axis < indices.size() && expr[indices[axis]].op == Opcode::Const;
         ++axis)
      outer = outer * shape[axis] + expr[indices[axis]].imm;
    if (axis == indices.size())
      continue;
    InstrId index = indices[axis];
    if (expr[index].op == Opcode::Cast)
      index = expr[index].args[0];
    const Read *table = llvm::find_if(
        reads.all, [&](const Read &other) { return other.id == index; });
    if (table == reads.all.end() ||
        !table->array.getDefiningOp<dag::ConstantOp>() ||
        !isInteger(dag::dtypeOf(table->array)))
      continue;
    if (std::optional<int64_t> tableAxis = table->followsRows(rowAxis))
      addGather(buffers.dense(read.array), {shape, int64_t(axis)}, outer,
                table->array, {dag::shapeOf(table->array), *tableAxis});
  }
}

/// A kernel touches all its gathered rows in its first iterations, so its lines
/// should be on their way before it starts. The lead is still only a part of
/// the cache, so that it evicts little.
int64_t Prefetcher::chooseLead(int64_t totalLines, double totalCost) const {
  int64_t cacheLines = caches.level2Bytes / lineBytes;
  int64_t lead = cacheLines / 8;
  int64_t needed = 0;
  double cost = 0;
  size_t next = 0;
  for (const Launch &launch : launches) {
    for (; next < launch.streams; ++next)
      needed += streams[next].count;
    lead =
        std::max(lead, needed - int64_t(double(totalLines) * cost / totalCost));
    cost += launch.cost;
  }
  return std::min(lead, cacheLines / 2);
}

void Prefetcher::finish(Buffers &buffers) {
  int64_t total = 0;
  for (const Stream &stream : streams)
    total += stream.count;
  double totalCost = 0;
  for (const Launch &launch : launches)
    totalCost += launch.cost;
  int64_t leadLines = chooseLead(total, totalCost);
  // What a tile needs first must be fetched at the end of the tile before it.
  // Those streams are therefore advanced by one tile, and moved to the end.
  auto *firstOwn = streams.data();
  for (int64_t lead = 0;
       firstOwn != streams.data() + streams.size() && lead < leadLines;
       ++firstOwn) {
    lead += firstOwn->count;
    firstOwn->offset += firstOwn->stride;
    firstOwn->first += firstOwn->step;
  }
  std::rotate(streams.data(), firstOwn, streams.data() + streams.size());

  // The kernel that fills the queue reads and writes whole vectors.
  constexpr int64_t overrun = plan::PrefetchKernelAttr::batch;
  lines.resize(lines.size() + overrun);
  SmallVector<Value> readList{
      buffers.createConstant(group.getLoc(), DType::UInt32, {std::ssize(lines)},
                             {reinterpret_cast<const char *>(lines.data()),
                              lines.size() * sizeof(uint32_t)})};
  llvm::append_range(readList, reads);
  SmallVector<Value> writeList(writes.getArrayRef());
  writeList.push_back(queueBuffer);
  DenseMap<Value, int64_t> positions;
  for (Value buffer : llvm::concat<Value>(readList, writeList))
    positions.try_emplace(buffer, positions.size());

  SmallVector<int64_t> parameters;
  for (const Stream &stream : streams)
    parameters.append({positions.at(stream.buffer), stream.count, stream.offset,
                       stream.stride, stream.first, stream.step});
  OpBuilder builder(group.getContext());
  builder.setInsertionPointAfterValue(queueBuffer);
  queueBuffer.setType(MemRefType::get({total + overrun}, builder.getI64Type()));
  plan::LaunchOp::create(
      builder, group.getLoc(),
      plan::PrefetchKernelAttr::get(builder.getContext(), std::ssize(readList),
                                    std::ssize(writeList), std::ssize(streams)),
      readList, writeList, parameters);

  double cost = 0;
  int64_t first = 0;
  for (auto [launch, ownCost, needed] : launches) {
    cost += ownCost;
    int64_t end = std::min(total, int64_t(double(total) * cost / totalCost));
    SmallVector<int64_t> own(launch.getParameters().drop_back(2));
    own.append({first, end - first});
    launch.setParameters(own);
    first = end;
  }
}

} // namespace dagplan::conversion
