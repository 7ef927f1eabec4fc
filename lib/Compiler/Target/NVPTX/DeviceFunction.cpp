// Emits what surrounds the sweeps of a GPU kernel: its arguments, the thread's
// number, the local arrays, and the barriers between sweeps.

#include "DeviceFunction.h"

#include "Warp.h"
#include "dagplan/Format/Device.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace dagplan::codegen {
namespace {

using Kernel = plan::DeviceKernelAttr;

constexpr auto firstArgument = int64_t(format::DeviceWord::Arguments);
/// This is the size of the widest element and of the widest load.
constexpr uint64_t localAlignment = 16;

/// The first and the last sweep that use a local.
struct Lifetime {
  size_t first = SIZE_MAX, last = 0;
};

std::vector<Lifetime> findLifetimes(Kernel kernel) {
  std::vector<Lifetime> uses(kernel.getLocalBytes().size());
  int64_t firstLocal = kernel.getReads() + kernel.getWrites();
  for (auto [time, sweep] : enumerate(kernel.getSweeps())) {
    const dag::Expr &body = sweep.getBody().getValue();
    for (const dag::Instr &instr : body.instrs)
      if (instr.op == dag::Opcode::At && instr.imm >= firstLocal) {
        Lifetime &use = uses[instr.imm - firstLocal];
        use.first = std::min(use.first, time);
        use.last = time;
      }
  }
  return uses;
}

} // namespace

DeviceFunction::DeviceFunction(Module &module, Kernel kernel,
                               int computeCapability)
    : kernel(kernel), computeCapability(computeCapability),
      builder(module.getContext()),
      arguments(kernel.getReads() + kernel.getWrites() +
                kernel.getParameters()) {
  LLVMContext &context = module.getContext();
  function = Function::Create(
      FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      Function::ExternalLinkage, "kernel", module);
  function->setCallingConv(CallingConv::PTX_Kernel);
  int64_t words =
      firstArgument + (arguments > format::maxInlineWords ? 1 : arguments);
  function->addParamAttr(
      0, Attribute::getWithByValType(
             context, ArrayType::get(builder.getInt64Ty(), words)));
  function->addParamAttr(0, Attribute::getWithAlignment(context, Align(8)));
  function->addFnAttr("nvvm.reqntid", std::to_string(kernel.getThreads()));
  if (kernel.getRegisters() > 0)
    function->addFnAttr("nvvm.maxnreg", std::to_string(kernel.getRegisters()));
  function->setDoesNotThrow();
  function->setConvergent();
  builder.SetInsertPoint(BasicBlock::Create(context, "", function));

  Value *threadInBlock =
      builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {});
  Value *firstTile = builder.CreateLoad(
      builder.getInt32Ty(),
      builder.CreateConstGEP1_64(builder.getInt64Ty(), function->getArg(0),
                                 int64_t(format::DeviceWord::FirstTile)));
  Value *tile = builder.CreateAdd(
      firstTile,
      builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {}));
  thread = builder.CreateAdd(
      builder.CreateMul(builder.CreateZExt(tile, builder.getInt64Ty()),
                        builder.getInt64(kernel.getThreads())),
      builder.CreateZExt(threadInBlock, builder.getInt64Ty()));
  lane = builder.CreateAnd(threadInBlock, Kernel::warpSize - 1);
  createLocals(threadInBlock);
}

void DeviceFunction::createLocals(Value *threadInBlock) {
  Value *ofWarp = nullptr;
  if (kernel.getWarpBytes() > 0) {
    auto *shared = new GlobalVariable(
        *function->getParent(), ArrayType::get(builder.getInt8Ty(), 0),
        /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr, "scratch",
        nullptr, GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
    shared->setAlignment(Align(localAlignment));
    ofWarp = builder.CreatePtrAdd(
        shared, builder.CreateMul(
                    builder.CreateUDiv(threadInBlock,
                                       builder.getInt32(Kernel::warpSize)),
                    builder.getInt32(kernel.getWarpBytes())));
  }
  for (auto [bytes, offset] :
       zip_equal(kernel.getLocalBytes().asArrayRef(),
                 kernel.getLocalOffsets().asArrayRef())) {
    if (offset != Kernel::isPrivate) {
      locals.push_back(
          ofWarp ? builder.CreatePtrAdd(ofWarp, builder.getInt32(offset))
                 : nullptr);
      continue;
    }
    AllocaInst *storage =
        createVariable(ArrayType::get(builder.getInt8Ty(), bytes));
    storage->setAlignment(Align(localAlignment));
    locals.push_back(storage);
  }
}

AllocaInst *DeviceFunction::createVariable(Type *type) {
  BasicBlock &entry = function->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value *DeviceFunction::argument(int64_t position, Type *type) {
  Type *word = builder.getInt64Ty();
  Value *table =
      builder.CreateConstGEP1_64(word, function->getArg(0), firstArgument);
  if (arguments > format::maxInlineWords)
    table =
        builder.CreateIntToPtr(builder.CreateLoad(word, table),
                               builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL));
  return builder.CreateLoad(type,
                            builder.CreateConstGEP1_64(word, table, position));
}

Value *DeviceFunction::parameter(int64_t position, Type *type) {
  return argument(kernel.getReads() + kernel.getWrites() + position, type);
}

Value *DeviceFunction::array(int64_t position) {
  int64_t globals = kernel.getReads() + kernel.getWrites();
  if (position >= globals)
    return locals[position - globals];
  return builder.CreateIntToPtr(
      argument(position, builder.getInt64Ty()),
      builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL));
}

void DeviceFunction::loop(Value *lo, Value *hi,
                          function_ref<void(Value *)> body) {
  BasicBlock *before = builder.GetInsertBlock();
  auto *head = BasicBlock::Create(builder.getContext(), "", function);
  auto *after = BasicBlock::Create(builder.getContext());
  if (Value *hasTrips = builder.CreateICmpSLT(lo, hi);
      hasTrips == builder.getTrue())
    builder.CreateBr(head);
  else
    builder.CreateCondBr(hasTrips, head, after);
  builder.SetInsertPoint(head);
  PHINode *counter = builder.CreatePHI(lo->getType(), 2);
  counter->addIncoming(lo, before);
  body(counter);
  Value *next =
      builder.CreateNSWAdd(counter, ConstantInt::get(lo->getType(), 1));
  counter->addIncoming(next, builder.GetInsertBlock());
  Instruction *latch =
      builder.CreateCondBr(builder.CreateICmpSLT(next, hi), head, after);
  // The assembler unrolls without regard to a limit on registers, and spills.
  if (kernel.getRegisters() > 0) {
    LLVMContext &context = builder.getContext();
    MDNode *hints = MDNode::getDistinct(
        context,
        {nullptr,
         MDNode::get(context,
                     MDString::get(context, "llvm.loop.unroll.disable"))});
    hints->replaceOperandWith(0, hints);
    latch->setMetadata(LLVMContext::MD_loop, hints);
  }
  after->insertInto(function);
  builder.SetInsertPoint(after);
}

Function *emitDeviceKernel(Module &module, Kernel kernel, int computeCapability,
                           bool fastMath) {
  DeviceFunction function(module, kernel, computeCapability);
  IRBuilder<> &builder = function.builder;
  // Without this flag, the PTX names each rounding, and so ptxas fuses no
  // multiplication with an addition.
  builder.getFastMathFlags().setAllowContract(fastMath);
  std::vector<Lifetime> uses = findLifetimes(kernel);
  auto storageOf = [&](size_t local) {
    return dyn_cast_or_null<AllocaInst>(function.array(
        kernel.getReads() + kernel.getWrites() + int64_t(local)));
  };
  for (auto [time, sweep] : enumerate(kernel.getSweeps())) {
    // The lifetime markers let private arrays that stay in memory share a
    // place.
    for (auto [local, use] : enumerate(uses))
      if (use.first == time && storageOf(local))
        builder.CreateLifetimeStart(storageOf(local));
    emitSweep(function, sweep);
    // The warp must synchronize after a shared array is written, and after its
    // last read, since another array may then take its place.
    bool needsBarrier = false;
    for (auto [local, use] : enumerate(uses)) {
      if (time < use.first || time > use.last)
        continue;
      needsBarrier |=
          !storageOf(local) && (time == use.first || time == use.last);
      if (storageOf(local) && time == use.last)
        builder.CreateLifetimeEnd(storageOf(local));
    }
    if (needsBarrier)
      warp::synchronize(builder);
  }
  builder.CreateRetVoid();
  return function.function;
}

} // namespace dagplan::codegen
