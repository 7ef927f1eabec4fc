#include "DeviceDraft.h"

#include "Compiler/Conversion/DagToPlan/GroupNotes.h"
#include "Compiler/Conversion/DagToPlan/KernelDraft.h"
#include "dagplan/Compiler/Scalar/LongSums.h"
#include "dagplan/Support/Array.h"

using namespace mlir;

namespace dagplan::conversion {
namespace {

using Kernel = plan::DeviceKernelAttr;

/// Until all are counted, the kinds of arrays and the scalars are numbered
/// apart.
constexpr int64_t firstDeviceWrite = int64_t{1} << 40;
constexpr int64_t firstDeviceLocal = 2 * firstDeviceWrite;
constexpr int64_t firstDeviceScalar = 3 * firstDeviceWrite;

/// Further literals stay in the code, so that they need no table of arguments.
constexpr size_t maxLiterals = 128;
constexpr int64_t localAlignment = 16;

} // namespace

Indices indicesOfRead(scalar::Simplifier &expr, const Instr &read,
                      ArrayRef<int64_t> arrayShape, ArrayRef<InstrId> indices) {
  if (read.op == Opcode::At)
    return Indices(ArrayRef(read.args));
  Indices at(indices.take_back(arrayShape.size()));
  for (auto [index, extent] : llvm::zip_equal(at, arrayShape))
    if (extent == 1)
      index = expr.integer(0);
  return at;
}

InstrId DeviceDraft::thread() {
  expr.setOperandRange(firstDeviceScalar,
                       {0, alignUp(rows * lanes, gpu.blockThreads) - 1});
  return expr.make(Opcode::Operand, DType::Int64, {}, firstDeviceScalar);
}

InstrId DeviceDraft::row() {
  return expr.binaryWith(Opcode::Min,
                         expr.binaryWith(Opcode::FloorDiv, thread(), lanes),
                         rows - 1);
}

InstrId DeviceDraft::lane() {
  return expr.binaryWith(Opcode::Mod, thread(), lanes);
}

InstrId DeviceDraft::laneInWarp() {
  return expr.binaryWith(Opcode::Mod, thread(), warpSize);
}

InstrId DeviceDraft::loop(int64_t trips) {
  if (trips == 1)
    return expr.integer(0);
  int64_t depth = std::ssize(current.trips);
  current.trips.push_back(trips);
  expr.setAxisRange(depth, {0, trips - 1});
  return expr.index(depth);
}

std::optional<InstrId> DeviceDraft::literal(const Instr &instr) {
  std::optional<int64_t> bits = literalBits(instr);
  if (!bits)
    return std::nullopt;
  auto entry = literals.find({*bits, int(instr.type)});
  if (entry == literals.end()) {
    if (parameters.size() == maxLiterals)
      return std::nullopt;
    parameters.push_back(*bits);
    entry = literals.insert({{*bits, int(instr.type)}, std::ssize(parameters)})
                .first;
  }
  return expr.make(Opcode::Operand, instr.type, {},
                   firstDeviceScalar + entry->second);
}

DeviceDraft::Local DeviceDraft::createLocal(DType dtype, int64_t elements,
                                            bool isShared) {
  localBytes.push_back(elements * itemSize(dtype));
  sharedOffsets.push_back(isShared ? 0 : Kernel::isPrivate);
  return {std::ssize(localBytes) - 1, dtype};
}

InstrId DeviceDraft::at(Local local, InstrId offset) {
  return expr.make(Opcode::At, local.dtype, {offset},
                   firstDeviceLocal + local.number);
}

InstrId DeviceDraft::read(Value buffer, InstrId offset,
                          std::optional<int64_t> follows) {
  auto *entry = reads.try_emplace(buffer, -1).first;
  entry->second = follows.value_or(entry->second);
  return expr.make(Opcode::At, dag::dtypeOf(buffer), {offset},
                   entry - reads.begin());
}

InstrId DeviceDraft::written(Value buffer, InstrId offset, int64_t follows) {
  auto *entry = writes.try_emplace(buffer, follows).first;
  return expr.make(Opcode::At, dag::dtypeOf(buffer), {offset},
                   firstDeviceWrite + (entry - writes.begin()));
}

void DeviceDraft::store(InstrId at, InstrId value) {
  current.effects += plan::SweepAttr::store;
  results.append({at, value});
}

void DeviceDraft::multiply(InstrId at, InstrId left, InstrId right) {
  current.effects += plan::SweepAttr::multiply;
  results.append({at, left, right});
}

void DeviceDraft::closeSweep() {
  current.body = scalar::finishWithLongSumsInBlocks(expr, results);
  closed.push_back(std::exchange(current, {}));
  expr = {};
  results.clear();
}

void DeviceDraft::prefetchRows() {
  constexpr int64_t maxLines = 4 * warpSize;
  int64_t warpRows = warpSize / lanes;
  InstrId firstRow = expr.binaryWith(
      Opcode::Mul, expr.binaryWith(Opcode::FloorDiv, thread(), warpSize),
      warpRows);
  for (auto [buffer, axis] : reads) {
    // The type of a tiled message is not that of the array that is read.
    auto arena = buffer.getDefiningOp<plan::ArenaOp>();
    if (axis < 0 || (arena && arena.getTile()))
      continue;
    RowSplit split(dag::shapeOf(buffer), axis);
    int64_t perLine = gpu.lineBytes / itemSize(dag::dtypeOf(buffer));
    int64_t lines = llvm::divideCeilSigned(warpRows * split.inner, perLine);
    int64_t total = split.outer * lines;
    for (int64_t first = 0; first < total && total <= maxLines;
         first += warpSize) {
      auto line = expr.unflatten(
          expr.binaryWith(Opcode::Min,
                          expr.binaryWith(Opcode::Add, laneInWarp(), first),
                          total - 1),
          {split.outer, lines});
      InstrId offset = expr.scaleAdd(
          expr.scaleAdd(line[0], split.rows, firstRow), split.inner,
          expr.binaryWith(Opcode::Mul, line[1], perLine));
      current.effects += plan::SweepAttr::prefetch;
      results.push_back(read(
          buffer, expr.binaryWith(Opcode::Min, offset, dag::sizeOf(buffer) - 1),
          axis));
    }
  }
  closeSweep();
  std::rotate(closed.begin(), closed.end() - 1, closed.end());
}

std::vector<allocation::Request> DeviceDraft::requestsFor(bool isShared) const {
  std::vector<allocation::Request> requests(localBytes.size(),
                                            {0, 0, 0, localAlignment});
  for (auto [time, sweep] : llvm::enumerate(closed))
    for (const Instr &instr : sweep.body.instrs) {
      int64_t local = instr.imm - firstDeviceLocal;
      if (instr.op != Opcode::At || local < 0 ||
          (sharedOffsets[local] != Kernel::isPrivate) != isShared)
        continue;
      allocation::Request &request = requests[local];
      if (std::exchange(request.size, localBytes[local]) == 0)
        request.start = int64_t(time);
      request.end = int64_t(time) + 1;
    }
  return requests;
}

int64_t DeviceDraft::peakPrivateBytes() const {
  std::vector<int64_t> live(closed.size() + 1);
  for (const allocation::Request &request : requestsFor(/*isShared=*/false))
    for (int64_t time = request.start; time < request.end; ++time)
      live[time] += request.size;
  return *llvm::max_element(live);
}

int64_t DeviceDraft::allocateShared() {
  allocation::Solution solution =
      allocation::solve(requestsFor(/*isShared=*/true));
  for (auto [offset, found] : llvm::zip_equal(sharedOffsets, solution.offsets))
    if (offset != Kernel::isPrivate)
      offset = found;
  return sharedBytesPerWarp = alignUp(solution.bytes, localAlignment);
}

int64_t DeviceDraft::threadsPerBlock() const {
  // With few threads, only small blocks reach all multiprocessors.
  int64_t threads =
      rows * lanes >= gpu.enoughThreads ? gpu.blockThreads : warpSize;
  while (threads / warpSize * sharedBytesPerWarp > format::maxSharedBytes)
    threads /= 2;
  return threads;
}

plan::SweepAttr DeviceDraft::renumber(MLIRContext *context,
                                      Sweep &sweep) const {
  auto readCount = int64_t(reads.size());
  for (Instr &instr : sweep.body.instrs)
    if (instr.op == Opcode::Operand)
      instr.imm -= firstDeviceScalar;
    else if (instr.op == Opcode::At && instr.imm >= firstDeviceLocal)
      instr.imm += readCount + int64_t(writes.size()) - firstDeviceLocal;
    else if (instr.op == Opcode::At && instr.imm >= firstDeviceWrite)
      instr.imm += readCount - firstDeviceWrite;
  return plan::SweepAttr::get(
      context, DenseI64ArrayAttr::get(context, sweep.trips), sweep.effects,
      dag::ExprAttr::get(context, sweep.body));
}

void DeviceDraft::finish(Piece piece, Buffers &buffers) {
  Location location = piece.back()->getLoc();
  MLIRContext *context = location.getContext();
  SmallVector<plan::SweepAttr> sweeps;
  for (Sweep &sweep : closed)
    if (!sweep.effects.empty())
      sweeps.push_back(renumber(context, sweep));
  int64_t threads = threadsPerBlock();
  int64_t tiles = llvm::divideCeilSigned(rows * lanes, threads);
  auto kernel = Kernel::get(context, tiles, threads, int64_t(reads.size()),
                            int64_t(writes.size()), std::ssize(parameters),
                            DenseI64ArrayAttr::get(context, localBytes),
                            DenseI64ArrayAttr::get(context, sharedOffsets),
                            sharedBytesPerWarp, sweeps);

  auto builder = OpBuilder::atBlockEnd(
      buffers.openGroup(piece[0]->getLoc(), tiles).getBody());
  auto launch = plan::LaunchOp::create(
      builder, location, kernel, llvm::to_vector(reads.keys()),
      llvm::to_vector(writes.keys()), parameters);
  auto follows = llvm::to_vector(reads.values());
  llvm::append_range(follows, writes.values());
  launch.setRows(rows);
  launch.setTileRows(threads / lanes);
  launch.setFollows(follows);
  noteWork(launch, piece);
  buffers.closeGroup();
}

} // namespace dagplan::conversion
