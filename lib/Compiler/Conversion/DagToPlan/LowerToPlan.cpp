// Implements dagplan-lower-to-plan. It gives the inputs, outputs, updates,
// messages and external calls their buffers, and hands groups to the CPU's or
// the GPU's lowering.

#include "CpuGroups.h"
#include "Device/DeviceGroups.h"
#include "EarlyTiles.h"
#include "GroupNotes.h"
#include "LaunchShares.h"
#include "PartialReads.h"
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/LargeProducts.h"
#include "dagplan/Dialect/Dag/Groups.h"

#include "mlir/IR/Threading.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
#define GEN_PASS_DEF_LOWERTOPLAN
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h.inc"

namespace {

/// Maps the symbol of a `dag.kernel` to the plan's attribute for its code.
using ExternKernels = DenseMap<Attribute, Attribute>;

/// Each rank's graph brings its own copy of a kernel. Equal copies get one
/// attribute, so that they are compiled once.
FailureOr<ExternKernels> findExternKernels(ModuleOp module,
                                           const Machine &machine) {
  ExternKernels bySymbol;
  DenseMap<std::tuple<Attribute, Attribute, Attribute, Attribute>, Attribute>
      byCode;
  for (auto kernel : module.getOps<dag::KernelOp>()) {
    Attribute &known = byCode[{kernel.getEntryAttr(), kernel.getParams(),
                               kernel.getSourceAttr(), kernel.getGpuVersion()}];
    if (!known)
      known = machine.gpu && kernel.getGpuVersion()
                  ? machine.gpu->lowerExternKernel(kernel)
                  : plan::ExternKernelAttr::get(
                        module.getContext(), kernel.getSymNameAttr(),
                        kernel.getEntryAttr(), kernel.getParams(),
                        kernel.getSourceAttr());
    if (!known)
      return failure();
    bySymbol[kernel.getSymNameAttr()] = known;
  }
  return bySymbol;
}

class RankLowering {
public:
  RankLowering(dag::RankOp rank, plan::RankOp target, const Machine &machine,
               bool fastMath, bool wantsEarlyTiles,
               const ExternKernels &kernels)
      : rank(rank), machine(machine), fastMath(fastMath), kernels(kernels),
        buffers(target.getRegion().emplaceBlock(), machine,
                chooseTileRows(rank, machine)) {
    if (wantsEarlyTiles && !machine.gpu)
      earlyTiles.emplace(buffers);
    dag::OutputsOp outputs = rank.getOutputs();
    for (auto [name, value] :
         llvm::zip_equal(outputs.getNames(), outputs.getValues()))
      outputValues[name] = value;
    for (dag::StateAttr state : rank.getStates())
      stateInputs[state.getOutput()].push_back(state.getInput());
    for (const auto &[output, inputs] : stateInputs)
      if (inputs.size() == 1)
        nextValues[inputs[0]] = outputValues.at(output);
  }

  LogicalResult run() {
    // The verifier is off in a release build, but a wrong group would give
    // wrong numbers, so each is checked here.
    for (dag::GroupOp group : rank.getOps<dag::GroupOp>())
      if (failed(group.verifyRegions()))
        return failure();
    llvm::for_each(rank.getOps<dag::GroupOp>(), dag::bypassResults);
    for (Value value : llvm::SetVector<Value>(llvm::from_range,
                                              rank.getOutputs().getValues()))
      placeOutput(value);

    for (Operation &op : *rank.getBody()) {
      bool isLowered =
          llvm::TypeSwitch<Operation *, bool>(&op)
              .Case<dag::GroupOp, dag::InputOp, dag::StepOp, dag::UpdateOp,
                    dag::ExternOp, dag::CheckOp, dag::RecvOp, dag::OutputsOp>(
                  [&](auto known) {
                    lower(known);
                    return true;
                  })
              .Case([&](dag::SendOp send) {
                lower(send);
                return !send.getPassed();
              })
              .Case([&](dag::CumsumOp sum) {
                if (machine.gpu || dag::sizeOf(sum) == 0)
                  return false;
                lowerCumulativeSum(sum, buffers);
                return true;
              })
              .Case([&](dag::ScatterOp scatter) {
                if (machine.gpu || dag::sizeOf(scatter.getValues()) == 0 ||
                    dag::shapeOf(scatter).front() < 2)
                  return false;
                startFromInput(scatter);
                lowerScatterInPlace(scatter, buffers);
                return true;
              })
              // These get their buffers from their readers and their calls.
              .Default(llvm::IsaPred<dag::ConstantOp, dag::ResultOp>);
      if (!isLowered)
        return op.emitOpError(
            "cannot be lowered before dagplan-lower-to-maps, "
            "dagplan-simplify and dagplan-form-groups have run");
    }
    noteContents(buffers);
    return success();
  }

private:
  /// Returns `first` and the groups after it that have the same wavefront.
  static SmallVector<dag::GroupOp> wavefrontFrom(dag::GroupOp first) {
    SmallVector<dag::GroupOp> groups;
    for (dag::GroupOp op = first; inOneWavefront(first, op);
         op = dyn_cast<dag::GroupOp>(op->getNextNode()))
      groups.push_back(op);
    return groups;
  }

  void lower(dag::GroupOp op) {
    if (loweredEarly.contains(op))
      return;
    auto group = llvm::to_vector(op.getOps<dag::MapOp>());
    // The groups of external calls before this one are finished.
    buffers.takeNewGroups();
    if (dag::sizeOf(group[0]->getResult(0)) == 0) {
      for (dag::MapOp map : group)
        buffers.setDense(map,
                         buffers.createConstant(map.getLoc(), dag::dtypeOf(map),
                                                dag::shapeOf(map), ""));
    } else if (machine.gpu) {
      lowerDeviceGroup(group, buffers, {*machine.gpu, /*sharesSums=*/fastMath});
    } else if (SmallVector<dag::GroupOp> joined = wavefrontFrom(op);
               auto wavefront = planWavefront(joined, machine)) {
      lowerWavefront(*wavefront, buffers);
      for (dag::GroupOp later : llvm::drop_begin(joined)) {
        llvm::append_range(group, later.getOps<dag::MapOp>());
        loweredEarly.insert(later);
      }
    } else if (dag::rowAxisMark.of(group[0])) {
      lowerRowGroup(group, buffers, machine);
    } else if (llvm::all_of(group, [&](dag::MapOp map) {
                 return matchLargeProduct(map, machine).has_value();
               })) {
      for (dag::MapOp map : group)
        lowerLargeProduct(map, buffers);
    } else {
      lowerDenseGroup(group, buffers, machine);
    }
    SmallVector<plan::GroupOp> lowered = buffers.takeNewGroups();
    partialReads.markGroups(lowered, group, buffers);
    for (plan::GroupOp each : lowered)
      shareLoads(each, group);
    if (earlyTiles && lowered.size() == 1 && dag::rowAxisMark.of(group[0]))
      earlyTiles->addGroup(group, lowered[0]);
  }

  template <typename Op, typename... Args>
  Op create(Operation *from, Args &&...args) {
    OpBuilder builder = buffers.builder();
    return Op::create(builder, from->getLoc(), std::forward<Args>(args)...);
  }

  /// Asking for a buffer may create it, so this asks in the operands' order.
  SmallVector<Value> denseOperands(Operation *op) {
    return llvm::map_to_vector(
        op->getOperands(), [&](Value array) { return buffers.dense(array); });
  }

  void lower(dag::InputOp op) {
    buffers.setDense(
        op, create<plan::InputOp>(op, Buffers::typeFor(op, dag::shapeOf(op)),
                                  op.getNameAttr(), op.getRoleAttr()));
  }

  void lower(dag::StepOp op) {
    buffers.setDense(op, create<plan::StepOp>(op, Buffers::typeFor(op, {})));
  }

  void lower(dag::CheckOp op) {
    create<plan::CheckOp>(op, buffers.dense(op.getFailed()),
                          op.getMessageAttr());
  }

  /// Returns the buffer of a send or receive. If the array was reshaped into
  /// layout tiles for its kernels, the buffer gets the original shape back,
  /// with that layout.
  Value messageBuffer(Operation *end, Value array) {
    Value buffer = buffers.dense(array);
    DenseI64ArrayAttr whole = plan::wholeShapeMark.of(end);
    if (auto arena = buffer.getDefiningOp<plan::ArenaOp>(); whole && arena) {
      arena.setTile(dag::shapeOf(array).take_back(whole.size()));
      buffer.setType(Buffers::typeFor(array, whole));
    }
    return buffer;
  }

  void lower(dag::SendOp op) {
    create<plan::SendOp>(op, messageBuffer(op, op.getData()), op.getDestAttr(),
                         op.getTag())
        ->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  }

  void lower(dag::RecvOp op) {
    auto lowered = create<plan::RecvOp>(op, messageBuffer(op, op),
                                        op.getSourceAttr(), op.getTag());
    lowered->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    if (earlyTiles)
      earlyTiles->addReceive(op, lowered);
  }

  /// Returns whether an update or a scatter may overwrite its input. A send may
  /// still be reading the input afterwards, wherever it stands.
  static bool isLastUse(Operation *op) {
    Value old = op->getOperand(0);
    return llvm::count(op->getOperands(), old) == 1 &&
           llvm::none_of(old.getUsers(), [&](Operation *user) {
             return op->isBeforeInBlock(
                        op->getBlock()->findAncestorOpInBlock(*user)) ||
                    isa<dag::SendOp>(user);
           });
  }

  /// Gives an output its buffer. A chain of updates that ends in the output
  /// works in one buffer throughout. That is the state's own if the chain
  /// starts at the state, and otherwise the output's.
  void placeOutput(Value output) {
    Value first = output;
    for (auto update = output.getDefiningOp<dag::UpdateOp>();
         update && isLastUse(update);
         update = first.getDefiningOp<dag::UpdateOp>()) {
      Operation *old = update.getInput().getDefiningOp();
      auto input = dyn_cast<dag::InputOp>(old);
      if (input ? nextValues.lookup(input.getNameAttr()) != output
                : !isa<dag::UpdateOp, dag::MapOp>(old))
        break;
      isInPlace[update] = true;
      first = update.getInput();
    }
    if (first.getDefiningOp()->hasTrait<dag::Given>())
      return;
    isInPlace[first.getDefiningOp()] = false;
    buffers.setDense(first, buffers.createResult(first));
  }

  /// Gives the result of an update or a scatter a buffer that holds its input,
  /// and returns the buffers of its operands.
  SmallVector<Value> startFromInput(Operation *op) {
    SmallVector<Value> operands = denseOperands(op);
    bool isTemporary = operands[0].getDefiningOp<plan::ArenaOp>() &&
                       !op->getOperand(0).getDefiningOp<dag::RecvOp>();
    if (isInPlace.lookup_or(op, isTemporary && isLastUse(op)))
      buffers.setDense(op->getResult(0), operands[0]);
    else
      create<plan::CopyOp>(op, operands[0], buffers.dense(op->getResult(0)));
    return operands;
  }

  void lower(dag::UpdateOp op) {
    SmallVector<Value> operands = startFromInput(op);
    create<plan::UpdateOp>(op, buffers.dense(op), operands[1], operands[2],
                           op.getAxisAttr());
  }

  void lower(dag::ExternOp op) {
    Attribute kernel = kernels.at(op.getKernelAttr().getAttr());
    plan::ExternKernelAttr code = plan::externCodeOf(kernel);
    SmallVector<Value> reads = denseOperands(op);
    SmallVector<Value> writes;
    SmallVector<std::pair<Value, Value>> copies;
    for (auto param : code.getSignature().getAsRange<dag::ParamAttr>()) {
      if (param.getRole() != dag::ParamRole::Out)
        continue;
      Value buffer;
      for (Operation *user : op->getUsers()) {
        if (cast<dag::ResultOp>(user).getNameAttr() != param.getName())
          continue;
        if (buffer)
          copies.emplace_back(buffer, buffers.dense(user->getResult(0)));
        else
          buffer = buffers.dense(user->getResult(0));
      }
      RankedTensorType type = param.getArrayType();
      writes.push_back(buffer
                           ? buffer
                           : create<plan::ArenaOp>(
                                 op, MemRefType::get(type.getShape(),
                                                     type.getElementType())));
    }
    auto builder =
        OpBuilder::atBlockEnd(buffers.openGroup(op.getLoc(), 1).getBody());
    noteNode(plan::LaunchOp::create(builder, op.getLoc(), kernel, reads, writes,
                                    ArrayRef<int64_t>()),
             op, /*flops=*/0);
    buffers.closeGroup();
    for (auto [from, to] : copies)
      create<plan::CopyOp>(op, from, to);
  }

  /// A state's input takes over the memory of its output after each step. That
  /// must therefore be the input itself, or a buffer that no other state takes
  /// over: a result, or on a CPU another state's input. Any other value is
  /// copied.
  void lower(dag::OutputsOp op) {
    SmallVector<Value> results = denseOperands(op);
    auto feedsItself = [&](Attribute name, Value buffer) {
      auto input = buffer.getDefiningOp<plan::InputOp>();
      return input && llvm::equal(stateInputs.lookup(name),
                                  ArrayRef<Attribute>(input.getNameAttr()));
    };
    DenseSet<Value> taken;
    for (auto [name, buffer] : llvm::zip_equal(op.getNames(), results))
      if (feedsItself(name, buffer))
        taken.insert(buffer);
    for (auto [name, value, buffer] :
         llvm::zip_equal(op.getNames(), op.getValues(), results)) {
      if (!stateInputs.contains(name) || feedsItself(name, buffer))
        continue;
      auto input = buffer.getDefiningOp<plan::InputOp>();
      bool canPassOn = input ? !machine.gpu && stateInputs[name].size() == 1 &&
                                   nextValues.contains(input.getNameAttr())
                             : bool(buffer.getDefiningOp<plan::ResultOp>());
      if (canPassOn && taken.insert(buffer).second)
        continue;
      Value own = buffers.createResult(value);
      create<plan::CopyOp>(op, std::exchange(buffer, own), own);
    }
    create<plan::OutputsOp>(op, results, op.getNames());
  }

  dag::RankOp rank;
  const Machine &machine;
  bool fastMath;
  const ExternKernels &kernels;
  Buffers buffers;
  PartialReads partialReads;
  std::optional<EarlyTilePlanner> earlyTiles;
  /// The groups that were lowered with the first of their wavefront.
  DenseSet<Operation *> loweredEarly;
  /// Whether each update on the way to an output works in its input's buffer.
  DenseMap<Operation *, bool> isInPlace;
  /// The value of each output by its name, and the next value of each state by
  /// the name of its input.
  DenseMap<Attribute, Value> outputValues, nextValues;
  /// The names of the inputs that each output feeds.
  DenseMap<Attribute, SmallVector<Attribute, 1>> stateInputs;
};

struct LowerToPlanPass : impl::LowerToPlanBase<LowerToPlanPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!llvm::is_contained({16, 32, 64}, vectorBytes.getValue())) {
      module.emitError("vector-bytes must be 16, 32 or 64");
      return signalPassFailure();
    }
    SmallVector<std::pair<dag::RankOp, plan::RankOp>> ranks;
    for (auto rank : module.getOps<dag::RankOp>()) {
      dag::upgradeGroups(rank);
      dag::groupedMark.take(rank);
      OpBuilder builder(rank);
      ranks.emplace_back(rank,
                         plan::RankOp::create(builder, rank.getLoc(), rank));
    }
    Machine machine = givenMachine.value_or(
        gpuGeneration > 0 ? codegen::typicalGpu(gpuGeneration)
                          : codegen::typicalCpu(vectorBytes));
    FailureOr<ExternKernels> kernels = findExternKernels(module, machine);
    if (failed(kernels) ||
        failed(failableParallelForEach(&getContext(), ranks, [&](auto pair) {
          LogicalResult result = RankLowering(pair.first, pair.second, machine,
                                              fastMath, earlyTiles, *kernels)
                                     .run();
          noteMessages(pair.second);
          pair.first.getBody()->clear();
          return result;
        })))
      return signalPassFailure();
    for (Operation &op : llvm::make_early_inc_range(module))
      if (isa<dag::RankOp, dag::KernelOp>(op))
        op.erase();
  }

  std::optional<Machine> givenMachine;
};

} // namespace

std::unique_ptr<Pass> createLowerToPlan(const Machine &machine, bool fastMath,
                                        bool earlyTiles) {
  // The options are set too, so that a printed pipeline shows them.
  LowerToPlanOptions options{.fastMath = fastMath, .earlyTiles = earlyTiles};
  if (machine.gpu)
    options.gpuGeneration = machine.gpu->generation;
  else
    options.vectorBytes = machine.vectorBytes;
  auto pass = std::make_unique<LowerToPlanPass>(options);
  pass->givenMachine = machine;
  return pass;
}

} // namespace dagplan::conversion
