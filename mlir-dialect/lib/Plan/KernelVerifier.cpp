// Holds the rules for each kind of kernel, so that IR from a file cannot crash
// the code generator.

#include "KernelVerifier.h"

#include "dagplan/Dialect/Dag/ExprVerifier.h"

using namespace mlir;
using dagplan::dag::Instr;
using dagplan::dag::InstrId;
using dagplan::dag::Opcode;

namespace dagplan::plan {
namespace {

/// The things to which the expressions of a kernel may refer.
struct Scope {
  LaunchOp launch;
  /// The number of arrays: the launch's buffers, and then any local arrays.
  size_t arrays;

  LogicalResult require(bool holds, const char *fault) {
    return holds ? success()
                 : launch.emitOpError("has a kernel with ") << fault;
  }

  /// Checks `body` by the rules of a map. Parameters, lanes and reductions over
  /// lanes exist only in kernels, so instructions of the same type replace
  /// them.
  LogicalResult verify(dag::Expr body, size_t loops) {
    MLIRContext *context = launch.getContext();
    SmallVector<Type> types;
    for (Value buffer : launch.getOperands())
      types.push_back(RankedTensorType::get(1, getElementTypeOf(buffer)));
    types.resize(arrays);
    std::vector<bool> isLane;
    for (auto [id, instr] : llvm::enumerate(body.instrs)) {
      auto imm = static_cast<uint64_t>(instr.imm);
      isLane.push_back(instr.op == Opcode::Var &&
                       imm == dag::maxReductionLevels);
      if (instr.op == Opcode::Operand &&
          (imm > launch.getParameters().size() || isComplex(instr.type) ||
           (imm == 0 && instr.type != DType::Int64)))
        return require(false, "a parameter that its launch lacks");
      if (instr.op == Opcode::Operand || isLane.back())
        instr = {Opcode::Const, isLane.back() ? DType::Int64 : instr.type};
      else if (instr.op == Opcode::Reduce && instr.args.size() == 2 &&
               instr.args[0] < id && isLane[instr.args[0]])
        instr = {Opcode(std::clamp(instr.imm, int64_t(Opcode::Add),
                                   int64_t(Opcode::Or))),
                 instr.type,
                 {instr.args[1], instr.args[1]}};
      else if (instr.op == Opcode::At && imm < arrays && !types[imm])
        types[imm] =
            RankedTensorType::get(1, dag::elementType(context, instr.type));
    }
    llvm::replace(types, Type(), Type(NoneType::get(context)));
    return dag::verifyExpr(body, types, SmallVector<int64_t>(loops, 1), [&] {
      return launch.emitOpError("has a kernel in which ");
    });
  }

  static Type getElementTypeOf(Value buffer) {
    return cast<ShapedType>(buffer.getType()).getElementType();
  }

  bool isStore(const dag::Expr &body, ArrayRef<InstrId> results) {
    const Instr &place = body[results[0]];
    return place.op == Opcode::At && place.type == body[results[1]].type &&
           place.imm >= int64_t(launch.getReads().size());
  }
};

LogicalResult verifyNest(Scope scope, NestAttr nest) {
  constexpr int64_t maxLanes = 1024;
  const dag::Expr &body = nest.getBody().getValue();
  ArrayRef<InstrId> results = body.results;
  auto loops = static_cast<size_t>(nest.getLoops());
  if (failed(scope.require(
          loops <= std::min<size_t>(results.size(), dag::maxAxes) &&
              (results.size() - loops) % 2 == 0 &&
              llvm::isPowerOf2_64(nest.getLanes()) &&
              uint64_t(nest.getLanes()) <= maxLanes,
          "a wrong number of loops, results or lanes")) ||
      failed(scope.verify(body, loops)))
    return failure();
  bool isValid = llvm::all_of(results.take_front(loops), [&](InstrId trips) {
    return body[trips].type == DType::Int64;
  });
  for (size_t k = loops; k < results.size(); k += 2)
    isValid &= scope.isStore(body, results.drop_front(k));
  return scope.require(isValid, "a result that is no trip count or store");
}

LogicalResult verifySweep(Scope scope, SweepAttr sweep) {
  const dag::Expr &body = sweep.getBody().getValue();
  ArrayRef<int64_t> trips = sweep.getTrips();
  if (failed(scope.require(
          trips.size() < dag::maxAxes &&
              llvm::all_of(trips,
                           [](int64_t n) { return n > 0 && n <= INT32_MAX; }),
          "wrong trip counts")) ||
      failed(scope.verify(body, trips.size())))
    return failure();
  ArrayRef<InstrId> results = body.results;
  for (char effect : sweep.getEffects()) {
    size_t count = SweepAttr::resultsOf(effect);
    bool isValid = results.size() >= count && body[results[0]].op == Opcode::At;
    if (effect == SweepAttr::transpose)
      isValid = isValid && scope.isStore(body, {results[0], results[0]}) &&
                body[results[0]].type == DType::Float64;
    else if (effect != SweepAttr::prefetch)
      isValid = isValid && scope.isStore(body, results) &&
                (effect == SweepAttr::store ||
                 (effect == SweepAttr::multiply &&
                  body[results[1]].type == DType::Float64 &&
                  body[results[2]].type == DType::Float64));
    if (!isValid)
      return scope.require(false, "an effect that its results do not fit");
    results = results.drop_front(count);
  }
  return scope.require(results.empty(), "more results than effects");
}

LogicalResult verifyDeviceKernel(LaunchOp launch, DeviceKernelAttr kernel) {
  constexpr int64_t maxThreads = 1024, maxLocalBytes = 512 << 10;
  ArrayRef<int64_t> bytes = kernel.getLocalBytes();
  ArrayRef<int64_t> offsets = kernel.getLocalOffsets();
  Scope scope{launch, launch.getNumOperands() + bytes.size()};
  bool isValid = bytes.size() == offsets.size() && kernel.getThreads() > 0 &&
                 kernel.getThreads() <= maxThreads &&
                 kernel.getThreads() % DeviceKernelAttr::warpSize == 0 &&
                 uint64_t(kernel.getWarpBytes()) <= maxLocalBytes &&
                 uint64_t(kernel.getRegisters()) <= UINT8_MAX &&
                 kernel.getTiles() >= 0 &&
                 kernel.getTiles() <= INT64_MAX / maxThreads &&
                 uint64_t(kernel.getTiles()) >=
                     launch->getParentOfType<GroupOp>().getTiles();
  for (auto [size, offset] : llvm::zip(bytes, offsets))
    isValid &=
        size > 0 && size <= maxLocalBytes &&
        (offset == DeviceKernelAttr::isPrivate ||
         (offset >= 0 && offset < std::max<int64_t>(kernel.getWarpBytes(), 1)));
  if (failed(scope.require(isValid, "wrong tiles, threads or locals")))
    return failure();
  return success(llvm::all_of(kernel.getSweeps(), [&](SweepAttr sweep) {
    return succeeded(verifySweep(scope, sweep));
  }));
}

LogicalResult verifyLoopKernel(Scope scope, LoopKernelAttr kernel) {
  OperandRange reads = scope.launch.getReads();
  if (kernel.getPrefetches() && (kernel.getParameters() < 2 || reads.empty() ||
                                 !reads.back().getDefiningOp<TileOp>()))
    return scope.require(false, "prefetches, but no queue or no share of it");
  return success(llvm::all_of(kernel.getNests(), [&](NestAttr nest) {
    return succeeded(verifyNest(scope, nest));
  }));
}

LogicalResult verifyTranspose(Scope scope, TransposeKernelAttr kernel) {
  auto holds = [&](Value buffer, int64_t rows) {
    return itemSize(dag::dtypeOf(buffer)) == kernel.getItemBytes() &&
           checkedBytes(dag::dtypeOf(buffer),
                        std::array{kernel.getOuter(), kernel.getInner(),
                                   rows}) == bytesOf(buffer);
  };
  LaunchOp launch = scope.launch;
  return scope.require(
      llvm::is_contained({4, 8, 16, 32, 64}, kernel.getTileRows()) &&
          kernel.getOuter() > 0 && kernel.getInner() > 0 &&
          holds(launch->getOperand(kernel.getToTile() ? 0 : 1),
                launch.getParameters().front()) &&
          holds(launch->getOperand(kernel.getToTile() ? 1 : 0),
                kernel.getTileRows()),
      "wrong sizes");
}

LogicalResult verifyExtern(Scope scope, ExternKernelAttr kernel) {
  auto read = scope.launch.getReads().begin();
  auto written = scope.launch.getWrites().begin();
  for (Attribute entry : kernel.getSignature()) {
    auto param = dyn_cast<dag::ParamAttr>(entry);
    if (!param)
      return scope.require(false, "a signature entry that is no #dag.param");
    Value buffer =
        param.getRole() == dag::ParamRole::Out ? *written++ : *read++;
    RankedTensorType type = param.getArrayType();
    if (type.getShape() != dag::shapeOf(buffer) ||
        type.getElementType() != Scope::getElementTypeOf(buffer))
      return scope.launch.emitOpError("gives ")
             << buffer.getType() << " for " << param;
  }
  return success();
}

/// The arguments that a kernel takes. `buffers` has a `t` for each buffer in
/// the tile scratch, and a `g` for any other.
struct Signature {
  std::string buffers;
  int64_t writes = 0, parameters = 0;

  bool operator==(const Signature &) const = default;
};

Signature signatureOfKernel(LaunchOp launch) {
  // The counts are not verified yet, so they must not decide an allocation.
  auto globals = [&](int64_t count) {
    return std::string(
        std::clamp<int64_t>(count, 0, launch.getNumOperands() + 1), 'g');
  };
  Attribute kernel = launch.getKernel();
  if (auto loops = dyn_cast<LoopKernelAttr>(kernel)) {
    std::string spaces = loops.getBuffers().str();
    llvm::replace(spaces, 's', 'g');
    llvm::replace(spaces, 'b', 'g');
    return {spaces, loops.getWrites(), loops.getParameters()};
  }
  if (auto transpose = dyn_cast<TransposeKernelAttr>(kernel))
    return {transpose.getToTile() ? "gt" : "tg", 1, 1};
  if (auto prefetch = dyn_cast<PrefetchKernelAttr>(kernel))
    return {globals(prefetch.getReads() + prefetch.getWrites() - 1) + 't',
            prefetch.getWrites(),
            prefetch.getStreams() * PrefetchKernelAttr::parametersPerStream};
  if (auto device = dyn_cast<DeviceKernelAttr>(kernel))
    return {globals(device.getReads() + device.getWrites()), device.getWrites(),
            device.getParameters()};
  ArrayAttr params = externCodeOf(kernel).getSignature();
  return {std::string(params.size(), 'g'),
          llvm::count_if(params, [](Attribute entry) {
            auto param = dyn_cast<dag::ParamAttr>(entry);
            return param && param.getRole() == dag::ParamRole::Out;
          })};
}

} // namespace

LogicalResult verifyKernel(LaunchOp launch) {
  Signature given{"", int64_t(launch.getWrites().size()),
                  std::ssize(launch.getParameters())};
  for (Value buffer : launch.getOperands())
    given.buffers += buffer.getDefiningOp<TileOp>() ? 't' : 'g';
  if (Signature taken = signatureOfKernel(launch); given != taken)
    return launch.emitOpError("has the buffers \"")
           << given.buffers << "\", " << given.writes << " written, and "
           << given.parameters << " parameters; its kernel takes \""
           << taken.buffers << "\", " << taken.writes << " and "
           << taken.parameters;
  Scope scope{launch, launch.getNumOperands()};
  if (auto device = dyn_cast<DeviceKernelAttr>(launch.getKernel()))
    return verifyDeviceKernel(launch, device);
  if (auto loops = dyn_cast<LoopKernelAttr>(launch.getKernel()))
    return verifyLoopKernel(scope, loops);
  if (auto transpose = dyn_cast<TransposeKernelAttr>(launch.getKernel()))
    return verifyTranspose(scope, transpose);
  if (ExternKernelAttr code = externCodeOf(launch.getKernel()))
    return verifyExtern(scope, code);
  return success();
}

} // namespace dagplan::plan
