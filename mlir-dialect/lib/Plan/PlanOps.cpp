// Builds and verifies a rank, its buffers, and its actions other than messages.

#include "KernelVerifier.h"
#include "Upgrade.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/CheckPlacement.h"

#define GET_OP_CLASSES
#include "dagplan/Dialect/Plan/PlanOps.cpp.inc"

using namespace mlir;

namespace dagplan::plan {
namespace {

LogicalResult verifyStateBuffers(RankOp rank) {
  DenseMap<Attribute, Value> outputs = rank.getOutputs().getBuffersByName();
  DenseSet<StringAttr> withoutCopy;
  for (dag::StateAttr state : rank.getStates()) {
    if (!outputs.contains(state.getOutput()))
      return rank.emitOpError("has a state whose output ")
             << state.getOutput() << " does not exist";
    withoutCopy.insert(state.getName());
  }
  for (auto copy : rank.getOps<StateCopyOp>())
    if (!withoutCopy.erase(copy.getStateAttr()))
      return copy.emitOpError("names no state, or one that has a copy already");
  return success();
}

/// Constants may share bytes only if they have the same data and offset.
LogicalResult verifyConstants(RankOp rank, uint64_t size) {
  auto constants = llvm::to_vector(rank.getOps<ConstantOp>());
  for (ConstantOp constant : constants)
    if (uint64_t offset = constant.getOffset().value_or(UINT64_MAX);
        offset > size || uint64_t(bytesOf(constant)) > size - offset)
      return constant.emitOpError("needs an offset within the rank's ")
             << size << " constant_bytes";
  llvm::erase_if(constants, [](ConstantOp op) { return bytesOf(op) == 0; });
  std::ranges::sort(constants, {},
                    [](ConstantOp op) { return op.getOffset(); });
  for (auto [last, next] :
       llvm::zip(constants, llvm::drop_begin(constants, !constants.empty())))
    if (*next.getOffset() - *last.getOffset() < uint64_t(bytesOf(last)) &&
        (next.getOffset() != last.getOffset() ||
         next.getData() != last.getData()))
      return next.emitOpError("overlaps another constant");
  return success();
}

LogicalResult verifyPlacement(BufferOpInterface buffer, DevicesAttr devices) {
  PlacementAttr attr = buffer.getPlacementAttr();
  if (!attr != !devices)
    return buffer.emitOpError(
        "needs a placement if, and only if, its rank has devices");
  if (!attr)
    return success();
  std::vector<format::PageRun> runs = toRecords(attr.getRuns());
  int64_t pages = llvm::divideCeilSigned(bytesOf(buffer.getBuffer()),
                                         devices.getPageBytes());
  // At its offset, a buffer with one owner can reach into one more page.
  if (attr.getSpec().empty() && buffer.getOffset() && runs.size() == 1 &&
      runs[0].count == pages + 1)
    ++pages;
  try {
    placement::checkRuns(runs, pages, llvm::product_of(devices.getGrid()));
  } catch (const Error &error) {
    return buffer.emitOpError(error.what());
  }
  return success();
}

} // namespace

bool isBufferType(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.hasStaticShape() && buffer.getLayout().isIdentity() &&
         dag::dtypeOfElement(buffer.getElementType()) &&
         checkedBytes(*dag::dtypeOfElement(buffer.getElementType()),
                      buffer.getShape());
}

LogicalResult ArenaOp::verify() {
  try {
    if (getTile())
      format::tiledLayout(dag::dtypeOf(*this), dag::shapeOf(*this), *getTile());
  } catch (const Error &error) {
    return emitOpError(error.what());
  }
  return success();
}

int64_t bytesOf(Value buffer) {
  if (auto arena = buffer.getDefiningOp<ArenaOp>(); arena && arena.getTile())
    return format::storedBytes(dag::dtypeOf(buffer), dag::shapeOf(buffer),
                               {arena.getTile()->vec()});
  return dag::sizeOf(buffer) * itemSize(dag::dtypeOf(buffer));
}

void RankOp::build(OpBuilder &, OperationState &state, dag::RankOp source) {
  Properties &own = state.getOrAddProperties<Properties>();
  own.rank = source.getRankAttr();
  own.states = source.getStatesAttr();
  state.attributes = source->getDiscardableAttrDictionary();
  own.checkpoint = cast_if_present<RankCheckpointAttr>(
      state.attributes.erase(rankCheckpointMark.name));
  state.addRegion();
}

OutputsOp RankOp::getOutputs() { return cast<OutputsOp>(getBody()->back()); }

LogicalResult RankOp::verifyRegions() {
  if (failed(dag::verifyStates(*this, getStatesAttr())))
    return failure();
  if (getBody()->empty() || !isa<OutputsOp>(getBody()->back()))
    return emitOpError("must end with plan.outputs");
  for (auto buffer : getOps<BufferOpInterface>())
    if (failed(verifyPlacement(buffer, getDevicesAttr())))
      return failure();
  if (std::optional<uint64_t> size = getConstantBytes();
      size && failed(verifyConstants(*this, *size)))
    return failure();
  return verifyStateBuffers(*this);
}

LogicalResult InputOp::verify() {
  if (StringRef role = getRole().value_or("fixed");
      role != "fixed" && role != "stream" && role != "output_only")
    return emitOpError("has the role '")
           << role << "'; expected fixed, stream or output_only";
  return success();
}

DenseMap<Attribute, Value> OutputsOp::getBuffersByName() {
  DenseMap<Attribute, Value> buffers;
  for (auto [name, buffer] : llvm::zip_equal(getNames(), getBuffers()))
    buffers[name] = buffer;
  return buffers;
}

LogicalResult OutputsOp::verify() {
  if (getNames().size() != getBuffers().size())
    return emitOpError("has ") << getNames().size() << " names for "
                               << getBuffers().size() << " buffers";
  return success();
}

LogicalResult ConstantOp::verify() {
  dag::DataAttr data = getData();
  if (data.getDtype() != dag::dtypeOf(*this) ||
      std::ssize(data.getBytes()) != bytesOf(*this))
    return emitOpError("has data that does not fill ") << getType();
  return success();
}

LogicalResult GroupOp::verify() {
  if (getShares() && !cast<RankOp>((*this)->getParentOp()).getDevices())
    return emitOpError("has shares, but its rank has no devices");
  return success();
}

GroupOp EarlyTilesOp::findGroup() {
  uint64_t toSkip = getSkip();
  for (Operation *op = getOperation(); op; op = op->getNextNode())
    if (auto group = dyn_cast<GroupOp>(op); group && toSkip-- == 0)
      return group;
  return nullptr;
}

LogicalResult EarlyTilesOp::verify() {
  if (!findGroup())
    return emitOpError("has no group");
  return success();
}

void LaunchOp::build(OpBuilder &builder, OperationState &state,
                     Attribute kernel, ValueRange reads, ValueRange writes,
                     ArrayRef<int64_t> parameters) {
  state.addOperands(reads);
  state.addOperands(writes);
  Properties &own = state.getOrAddProperties<Properties>();
  own.kernel = kernel;
  own.parameters = builder.getDenseI64ArrayAttr(parameters);
  own.operandSegmentSizes = {int32_t(reads.size()), int32_t(writes.size())};
}

LogicalResult LaunchOp::verify() {
  bool isComplete = getRows() && getTileRows() && getFollows() &&
                    getFollows()->size() == getNumOperands();
  if ((getRows() || getTileRows() || getFollows()) && !isComplete)
    return emitOpError("needs rows, tile_rows, and follows for each buffer");
  return verifyKernel(*this);
}

} // namespace dagplan::plan
