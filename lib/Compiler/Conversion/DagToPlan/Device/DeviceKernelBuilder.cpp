// Assembles sweeps into a GPU kernel's attribute, lays out its shared memory,
// and chooses the size of its blocks.

#include "DeviceKernelBuilder.h"

#include "Compiler/Conversion/DagToPlan/GroupNotes.h"
#include "RegisterEstimate.h"
#include "dagplan/Support/Array.h"

using namespace mlir;

namespace dagplan::conversion {
namespace {

using Kernel = plan::DeviceKernelAttr;

/// This is the size of the widest element.
constexpr int64_t localAlignment = 16;

/// Rounds a number of rows up, so that all but the largest meshes get one
/// bound. Offsets into rows of 1024 elements then still fit in 32 bits.
int64_t boundOnRows(int64_t rows) {
  return std::max<int64_t>(int64_t(llvm::PowerOf2Ceil(rows)), 1 << 20);
}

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

DeviceKernelBuilder::DeviceKernelBuilder(const codegen::Gpu &gpu, int64_t rows,
                                         int64_t lanes, bool knowsExtents)
    : gpu(gpu), rows(rows), lanes(lanes),
      knowsExtents(knowsExtents || rows == 1 || rows > INT32_MAX),
      maxRows(this->knowsExtents ? rows : boundOnRows(rows)) {
  // The limit lets a launch pass its arguments by value, and not in a table.
  maxParameters = 128;
}

InstrId DeviceKernelBuilder::thread() {
  return boundedScalar(0, alignUp(maxRows * lanes, gpu.blockThreads) - 1);
}

InstrId DeviceKernelBuilder::extent(int64_t value, int64_t perRow) {
  std::optional<InstrId> argument = knowsExtents || value > INT32_MAX
                                        ? std::nullopt
                                        : parameter(value, DType::UInt32);
  if (!argument)
    return expr.integer(value);
  // The minimum changes nothing, but tells the emitter that 32 bits suffice.
  return expr.binaryWith(Opcode::Min, expr.cast(*argument, DType::Int64),
                         boundOnRows(llvm::divideCeilSigned(value, perRow)) *
                             perRow);
}

InstrId DeviceKernelBuilder::row() {
  InstrId own = expr.binaryWith(Opcode::FloorDiv, thread(), lanes);
  return expr.binary(Opcode::Min, own, extent(rows - 1, 1));
}

InstrId DeviceKernelBuilder::offsetOf(ArrayRef<InstrId> indices,
                                      ArrayRef<int64_t> shape,
                                      int64_t rowAxis) {
  if (rowAxis <= 0 || knowsExtents)
    return expr.flatten(indices, shape);
  InstrId outer =
      expr.flatten(indices.take_front(rowAxis), shape.take_front(rowAxis));
  InstrId inner =
      expr.flatten(indices.drop_front(rowAxis), shape.drop_front(rowAxis));
  if (expr.constantInteger(outer) == 0)
    return inner;
  RowSplit split(shape, rowAxis);
  return expr.add(
      inner, expr.binary(Opcode::Mul,
                         extent(split.rows * split.inner, split.inner), outer));
}

InstrId DeviceKernelBuilder::lane() {
  return expr.binaryWith(Opcode::Mod, thread(), lanes);
}

InstrId DeviceKernelBuilder::laneInWarp() {
  return expr.binaryWith(Opcode::Mod, thread(), warpSize);
}

InstrId DeviceKernelBuilder::loop(int64_t trips) {
  if (trips == 1)
    return expr.integer(0);
  int64_t depth = std::ssize(current.trips);
  current.trips.push_back(trips);
  expr.setAxisRange(depth, {0, trips - 1});
  return expr.index(depth);
}

DeviceKernelBuilder::Local
DeviceKernelBuilder::createLocal(DType dtype, int64_t elements, bool isShared) {
  localBytes.push_back(elements * itemSize(dtype));
  sharedOffsets.push_back(isShared ? 0 : Kernel::isPrivate);
  return {std::ssize(localBytes) - 1, dtype};
}

InstrId DeviceKernelBuilder::at(Local local, InstrId offset) {
  return expr.make(Opcode::At, local.dtype, {offset},
                   firstLocal + local.number);
}

void DeviceKernelBuilder::store(InstrId at, InstrId value) {
  current.effects += plan::SweepAttr::store;
  results.append({at, value});
}

void DeviceKernelBuilder::multiply(InstrId at, InstrId left, InstrId right) {
  current.effects += plan::SweepAttr::multiply;
  results.append({at, left, right});
}

void DeviceKernelBuilder::transpose(InstrId at) {
  current.effects += plan::SweepAttr::transpose;
  results.push_back(at);
}

void DeviceKernelBuilder::closeSweep() {
  current.body = takeBody();
  closed.push_back(std::exchange(current, {}));
}

void DeviceKernelBuilder::prefetchRows() {
  // A buffer that takes each thread more than four prefetches gets none.
  constexpr int64_t maxLines = 4 * warpSize;
  int64_t warpRows = warpSize / lanes;
  InstrId firstRow = expr.binaryWith(
      Opcode::Mul, expr.binaryWith(Opcode::FloorDiv, thread(), warpSize),
      warpRows);
  for (auto [buffer, axis] : reads) {
    // The buffer of a message with layout tiles has another shape than the
    // array that the kernel reads.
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
      InstrId start = expr.binary(
          Opcode::Min,
          expr.scaleAdd(firstRow, split.inner,
                        expr.binaryWith(Opcode::Mul, line[1], perLine)),
          expr.binaryWith(Opcode::Sub,
                          extent(split.rows * split.inner, split.inner), 1));
      current.effects += plan::SweepAttr::prefetch;
      results.push_back(read(
          buffer,
          expr.add(start,
                   expr.binary(Opcode::Mul,
                               extent(split.rows * split.inner, split.inner),
                               line[0])),
          axis));
    }
  }
  closeSweep();
  std::rotate(closed.begin(), closed.end() - 1, closed.end());
}

std::vector<allocation::Request>
DeviceKernelBuilder::requestsFor(bool isShared) const {
  std::vector<allocation::Request> requests(localBytes.size(),
                                            {0, 0, 0, localAlignment});
  for (auto [time, sweep] : llvm::enumerate(closed))
    for (const Instr &instr : sweep.body.instrs) {
      int64_t local = instr.imm - firstLocal;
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

int64_t DeviceKernelBuilder::peakPrivateBytes() const {
  std::vector<int64_t> live(closed.size() + 1);
  for (const allocation::Request &request : requestsFor(/*isShared=*/false))
    for (int64_t time = request.start; time < request.end; ++time)
      live[time] += request.size;
  return *llvm::max_element(live);
}

int64_t DeviceKernelBuilder::allocateShared() {
  allocation::Solution solution =
      allocation::solve(requestsFor(/*isShared=*/true));
  for (auto [offset, found] : llvm::zip_equal(sharedOffsets, solution.offsets))
    if (offset != Kernel::isPrivate)
      offset = found;
  return sharedBytesPerWarp = alignUp(solution.bytes, localAlignment);
}

int64_t DeviceKernelBuilder::threadsPerBlock() const {
  // With few threads, only small blocks reach all multiprocessors.
  int64_t threads =
      rows * lanes >= gpu.enoughThreads ? gpu.blockThreads : warpSize;
  while (threads / warpSize * sharedBytesPerWarp > format::maxSharedBytes)
    threads /= 2;
  assert(threads >= warpSize && "one warp's shared memory fits in a block");
  return threads;
}

int64_t DeviceKernelBuilder::finish(KernelMaps maps, Buffers &buffers) {
  Location location = maps.back()->getLoc();
  MLIRContext *context = location.getContext();
  SmallVector<plan::SweepAttr> sweeps;
  for (Sweep &sweep : closed)
    if (!sweep.effects.empty())
      sweeps.push_back(plan::SweepAttr::get(
          context, DenseI64ArrayAttr::get(context, sweep.trips), sweep.effects,
          renumber(context, std::move(sweep.body))));
  int64_t threads = threadsPerBlock();
  int64_t tiles = llvm::divideCeilSigned(rows * lanes, threads);
  int64_t registers = estimateRegisters(
      sweeps, int64_t(reads.size() + writes.size()), sharedOffsets);
  // Left alone, the assembler would spend all registers on loading early.
  int64_t limit = localBytes.empty()                ? 0
                  : registers <= gpu.usualRegisters ? gpu.usualRegisters
                                                    : gpu.maxRegisters;
  auto kernel = Kernel::get(
      context, llvm::divideCeilSigned(maxRows * lanes, threads), threads,
      int64_t(reads.size()), int64_t(writes.size()), std::ssize(parameters),
      DenseI64ArrayAttr::get(context, localBytes),
      DenseI64ArrayAttr::get(context, sharedOffsets), sharedBytesPerWarp, limit,
      sweeps);

  auto builder = OpBuilder::atBlockEnd(
      buffers.openGroup(maps[0]->getLoc(), tiles).getBody());
  auto launch = plan::LaunchOp::create(
      builder, location, kernel, llvm::to_vector(reads.keys()),
      llvm::to_vector(writes.keys()), parameters);
  auto follows = llvm::to_vector(reads.values());
  llvm::append_range(follows, writes.values());
  launch.setRows(rows);
  launch.setTileRows(threads / lanes);
  launch.setFollows(follows);
  noteWork(launch, maps, buffers.machine);
  buffers.closeGroup();
  return registers;
}

} // namespace dagplan::conversion
