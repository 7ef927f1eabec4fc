#include "dagplan/Dialect/Plan/PlanOps.h"

#include "KernelVerifier.h"
#include "dagplan/Format/Plan.h"
#include "dagplan/Support/Error.h"

#define GET_OP_CLASSES
#include "dagplan/Dialect/Plan/PlanOps.cpp.inc"

using namespace mlir;

namespace dagplan::plan {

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
    return format::byteSize({.dtype = dag::dtypeOf(buffer),
                             .shape = dag::shapeOf(buffer).vec(),
                             .layout = {arena.getTile()->vec()}});
  return dag::sizeOf(buffer) * itemSize(dag::dtypeOf(buffer));
}

LogicalResult RankOp::verifyRegions() {
  if (getBody()->empty() || !isa<OutputsOp>(getBody()->back()))
    return emitOpError("must end with plan.outputs");
  DenseSet<Attribute> outputs(llvm::from_range,
                              cast<OutputsOp>(getBody()->back()).getNames());
  if (failed(dag::verifyStates(*this, getStatesAttr())))
    return failure();
  for (dag::StateAttr state : getStates())
    if (!outputs.contains(state.getOutput()))
      return emitOpError("has a state whose output ")
             << state.getOutput() << " does not exist";
  for (auto input : getOps<InputOp>())
    if (StringRef role = input.getRole().value_or("fixed");
        role != "fixed" && role != "stream" && role != "output_only")
      return input.emitOpError("has the role '")
             << role << "'; expected fixed, stream or output_only";
  return success();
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

LogicalResult LaunchOp::verify() {
  std::string expected;
  size_t writes = 0;
  size_t parameters = 0;
  if (auto loops = dyn_cast<LoopKernelAttr>(getKernel())) {
    expected = loops.getBuffers();
    writes = loops.getWrites();
    parameters = loops.getParameters();
  } else if (auto transpose = dyn_cast<TransposeKernelAttr>(getKernel())) {
    expected = transpose.getToTile() ? "gt" : "tg";
    writes = parameters = 1;
  } else if (auto prefetch = dyn_cast<PrefetchKernelAttr>(getKernel())) {
    expected.assign(
        std::clamp<int64_t>(prefetch.getReads() + prefetch.getWrites() - 1, 0,
                            getNumOperands()),
        'g');
    expected += 't';
    writes = prefetch.getWrites();
    parameters =
        prefetch.getStreams() * PrefetchKernelAttr::parametersPerStream;
  } else if (auto device = dyn_cast<DeviceKernelAttr>(getKernel())) {
    expected.assign(std::clamp<int64_t>(device.getReads() + device.getWrites(),
                                        0, getNumOperands() + 1),
                    'g');
    writes = device.getWrites();
    parameters = device.getParameters();
  } else {
    auto cuda = dyn_cast<CudaKernelAttr>(getKernel());
    auto code = cuda ? cuda.getCode() : cast<ExternKernelAttr>(getKernel());
    for (Attribute entry : code.getSignature()) {
      auto param = dyn_cast<dag::ParamAttr>(entry);
      expected += 'g';
      writes += param && param.getRole() == dag::ParamRole::Out;
    }
  }
  std::string found;
  for (Value buffer : getOperands())
    found += buffer.getDefiningOp<TileOp>() ? 't' : 'g';
  if (found != expected || getWrites().size() != writes ||
      getParameters().size() != parameters)
    return emitOpError("has the buffers \"")
           << found << "\", " << getWrites().size() << " written, and "
           << getParameters().size() << " parameters; its kernel takes \""
           << expected << "\", " << writes << " and " << parameters;
  return verifyKernel(*this);
}

} // namespace dagplan::plan
