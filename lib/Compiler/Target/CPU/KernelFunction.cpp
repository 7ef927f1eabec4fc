// Emits the control flow of a CPU kernel, and threads the position in the
// prefetch queue through its loops.

#include "KernelFunction.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace dagplan::codegen {
namespace {

/// The position in the prefetch queue has this many bits after the point.
constexpr int fractionBits = 24;

} // namespace

KernelFunction::KernelFunction(Module &module, const Machine &machine,
                               bool fastMath)
    : builder(module.getContext()), machine(machine) {
  function = Function::Create(
      FunctionType::get(
          builder.getVoidTy(),
          {builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty()},
          /*isVarArg=*/false),
      Function::ExternalLinkage, "kernel", module);
  function->addFnAttr("probe-stack", "inline-asm");
  function->setDoesNotThrow();
  // LLVM would not align the stack for spills, and each spilled vector would
  // then straddle two cache lines.
  function->addFnAttr(Attribute::getWithStackAlignment(
      module.getContext(), Align(machine.vectorBytes)));
  builder.SetInsertPoint(createBlock());
  builder.getFastMathFlags().setAllowContract(fastMath);
}

BasicBlock *KernelFunction::createBlock() {
  return BasicBlock::Create(builder.getContext(), "", function);
}

Value *KernelFunction::argument(int64_t position, Type *type) {
  return builder.CreateLoad(
      type, builder.CreateConstGEP1_64(builder.getInt64Ty(),
                                       function->getArg(0), position));
}

Value *KernelFunction::buffer(int64_t position, bool isInScratch) {
  if (!isInScratch)
    return argument(position, builder.getPtrTy());
  return builder.CreatePtrAdd(scratch(),
                              argument(position, builder.getInt64Ty()));
}

Value *KernelFunction::allocate(int64_t bytes) {
  BasicBlock &entry = function->getEntryBlock();
  AllocaInst *memory =
      IRBuilder<>(&entry, entry.begin())
          .CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  memory->setAlignment(Align(machine.vectorBytes));
  return memory;
}

KernelFunction::Values
KernelFunction::loop(Value *lo, Value *hi, ArrayRef<Value *> carried,
                     function_ref<Values(Value *, Values)> body) {
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *head = createBlock();
  BasicBlock *after = BasicBlock::Create(builder.getContext());
  Value *hasTrips = builder.CreateICmpSLT(lo, hi);
  bool isSureToRun = hasTrips == builder.getTrue();
  if (isSureToRun)
    builder.CreateBr(head);
  else
    builder.CreateCondBr(hasTrips, head, after);

  builder.SetInsertPoint(head);
  auto carry = [&](Value *first) -> Value * {
    PHINode *phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, before);
    return phi;
  };
  Value *counter = carry(lo);
  Values current = map_to_vector(carried, carry);
  Value *firstCursor = cursor;
  Value *cursorPhi = cursor = cursor && isSureToRun ? carry(cursor) : nullptr;
  uint64_t outerExecutions = executions;
  if (isSureToRun)
    executions = SaturatingMultiply(
        executions,
        cast<ConstantInt>(builder.CreateSub(hi, lo))->getZExtValue());
  Values next = body(counter, current);
  executions = outerExecutions;
  Value *nextCounter = builder.CreateNSWAdd(counter, builder.getInt64(1));
  BasicBlock *latch = builder.GetInsertBlock();
  builder.CreateCondBr(builder.CreateICmpNE(nextCounter, hi), head, after);
  cast<PHINode>(counter)->addIncoming(nextCounter, latch);
  if (cursorPhi)
    cast<PHINode>(cursorPhi)->addIncoming(cursor, latch);
  if (!isSureToRun)
    cursor = firstCursor;

  after->insertInto(function);
  builder.SetInsertPoint(after);
  for (auto [first, phi, last] : zip_equal(carried, current, next)) {
    cast<PHINode>(phi)->addIncoming(last, latch);
    if (isSureToRun)
      continue;
    Value *merged = carry(first);
    cast<PHINode>(merged)->addIncoming(last, latch);
    last = merged;
  }
  return next;
}

void KernelFunction::beginPrefetching(Value *addresses, Value *first,
                                      Value *count) {
  queue = addresses;
  cursor = builder.CreateShl(first, fractionBits);
  // `endPrefetching` fills in both divisors.
  extra =
      builder.Insert(BinaryOperator::CreateUDiv(count, builder.getInt64(1)));
  step = builder.Insert(BinaryOperator::CreateUDiv(
      builder.CreateShl(count, fractionBits), builder.getInt64(1)));
}

void KernelFunction::prefetchNext() {
  if (!cursor)
    return;
  Value *address = builder.CreateLoad(
      builder.getPtrTy(),
      builder.CreateGEP(builder.getPtrTy(), queue,
                        builder.CreateLShr(cursor, fractionBits)));
  // The arguments ask for a read of data into the second level of the cache.
  builder.CreateIntrinsic(
      Intrinsic::prefetch, builder.getPtrTy(),
      {address, builder.getInt32(0), builder.getInt32(2), builder.getInt32(1)});
  cursor = builder.CreateAdd(cursor, step);
  prefetches = SaturatingAdd(prefetches, executions);
}

void KernelFunction::prefetchBurst() {
  if (!cursor)
    return;
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *body = createBlock(), *after = createBlock();
  builder.CreateBr(body);
  builder.SetInsertPoint(body);
  PHINode *left = builder.CreatePHI(extra->getType(), 2);
  PHINode *position = builder.CreatePHI(cursor->getType(), 2);
  left->addIncoming(extra, before);
  position->addIncoming(std::exchange(cursor, position), before);
  prefetchNext();
  Value *next = builder.CreateSub(left, builder.getInt64(1));
  left->addIncoming(next, body);
  position->addIncoming(cursor, body);
  builder.CreateCondBr(
      builder.CreateIsNeg(next), after, body,
      MDBuilder(builder.getContext()).createBranchWeights(1, 1));
  builder.SetInsertPoint(after);
  bursts = SaturatingAdd(bursts, executions);
}

void KernelFunction::endPrefetching() {
  assert(step && "beginPrefetching comes first");
  IRBuilder<> atStart(step);
  Value *points = atStart.getInt64(std::max<uint64_t>(prefetches, 1));
  extra->setOperand(1, points);
  step->setOperand(
      1, bursts == 0
             ? points
             : atStart.CreateAdd(
                   points, atStart.CreateMul(extra, atStart.getInt64(bursts))));
}

void KernelFunction::repeat(int64_t trips, function_ref<void(Value *)> body) {
  assert(trips > 0 && "a kernel has no empty loop of constant length");
  if (trips == 1)
    return body(builder.getInt64(0));
  loop(builder.getInt64(0), builder.getInt64(trips), {},
       [&](Value *counter, const Values &) {
         body(counter);
         return Values();
       });
}

KernelFunction::Values
KernelFunction::branch(Value *condition, function_ref<Values()> body,
                       function_ref<Values()> otherwise) {
  std::array blocks{createBlock(), createBlock()};
  BasicBlock *after = createBlock();
  builder.CreateCondBr(condition, blocks[0], blocks[1]);
  // Neither side is sure to run, so neither takes a share of the prefetches.
  SaveAndRestore<Value *> noPrefetches(cursor, nullptr);
  std::array<Values, 2> sides;
  for (int side : {0, 1}) {
    builder.SetInsertPoint(blocks[side]);
    sides[side] = side == 0 ? body() : otherwise();
    blocks[side] = builder.GetInsertBlock();
    builder.CreateBr(after);
  }
  builder.SetInsertPoint(after);
  Values merged;
  for (auto [a, b] : zip_equal(sides[0], sides[1])) {
    PHINode *phi = builder.CreatePHI(a->getType(), 2);
    phi->addIncoming(a, blocks[0]);
    phi->addIncoming(b, blocks[1]);
    merged.push_back(phi);
  }
  return merged;
}

} // namespace dagplan::codegen
