// Emits library functions such as sin and exp from their portable routines, for
// scalars and vectors alike.

#include "Operations.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace dagplan::codegen {
namespace {

/// A call makes its caller save all vector registers, so routines are inlined.
/// Beyond this many of their instructions, compiling would take too long.
constexpr size_t maxInlinedInstrs = 8192;

Value *readRoutineTable(IRBuilder<> &builder, Value *index) {
  Module &module = *builder.GetInsertBlock()->getModule();
  constexpr StringLiteral name = "routine_table";
  GlobalVariable *table = module.getNamedGlobal(name);
  if (!table) {
    Constant *digits =
        ConstantDataArray::get(module.getContext(), scalar::routineTable());
    table = new GlobalVariable(module, digits->getType(), /*isConstant=*/true,
                               GlobalValue::PrivateLinkage, digits, name);
  }
  Type *element = builder.getDoubleTy();
  Value *address = builder.CreateGEP(element, table, index);
  if (!index->getType()->isVectorTy())
    return builder.CreateLoad(element, address);
  return builder.CreateMaskedGather(index->getType()->getWithNewType(element),
                                    address, Align(sizeof(double)));
}

} // namespace

SmallVector<Value *, 2> Operations::expand(const dag::Expr &body,
                                           ArrayRef<Value *> args) {
  // The routines rely on each rounding being where they have put it.
  IRBuilder<>::FastMathFlagGuard guard(builder);
  builder.clearFastMathFlags();
  auto *vector = dyn_cast<FixedVectorType>(args[0]->getType());
  SmallVector<Number, 64> values;
  for (const dag::Instr &instr : body.instrs) {
    auto operands = map_to_vector<3>(
        instr.args, [&](dag::InstrId arg) { return values[arg]; });
    Number value;
    if (instr.op == Opcode::Operand)
      value = {args[instr.imm]};
    else if (instr.op == Opcode::At)
      value = {readRoutineTable(builder, operands[0].real)};
    else if (instr.op != Opcode::Const)
      value = apply(instr.op, instr.type, body[instr.args[0]].type, operands);
    else if (value = constant(instr); vector)
      value = {builder.CreateVectorSplat(vector->getNumElements(), value.real)};
    values.push_back(value);
  }
  return map_to_vector<2>(body.results,
                          [&](dag::InstrId id) { return values[id].real; });
}

Value *Operations::callOutlined(const Twine &name, ArrayRef<Value *> args,
                                function_ref<Value *(ArrayRef<Value *>)> body) {
  Function *caller = builder.GetInsertBlock()->getParent();
  Type *type = args[0]->getType();
  auto *vector = dyn_cast<FixedVectorType>(type);
  std::string symbol = (name + "_f" + Twine(type->getScalarSizeInBits()) + "x" +
                        Twine(vector ? vector->getNumElements() : 1))
                           .str();
  Function *callee = caller->getParent()->getFunction(symbol);
  if (!callee) {
    callee = Function::Create(
        FunctionType::get(type, SmallVector<Type *>(args.size(), type), false),
        Function::InternalLinkage, symbol, caller->getParent());
    for (const char *attribute :
         {"target-cpu", "tune-cpu", "target-features", "prefer-vector-width",
          "min-legal-vector-width"})
      if (caller->hasFnAttribute(attribute))
        callee->addFnAttr(caller->getFnAttribute(attribute));
    callee->setDoesNotThrow();
    IRBuilder<>::InsertPointGuard guard(builder);
    builder.SetInsertPoint(
        BasicBlock::Create(builder.getContext(), "", callee));
    builder.CreateRet(body(map_to_vector(
        callee->args(), [](llvm::Argument &arg) -> Value * { return &arg; })));
  }
  return builder.CreateCall(callee, args);
}

Value *Operations::unlessRare(Value *usual, Value *isRare,
                              function_ref<Value *()> emitRare) {
  BasicBlock *before = builder.GetInsertBlock();
  LLVMContext &context = builder.getContext();
  auto *rare = BasicBlock::Create(context, "", before->getParent());
  auto *after = BasicBlock::Create(context, "", before->getParent());
  builder.CreateCondBr(
      isRare->getType()->isVectorTy() ? builder.CreateOrReduce(isRare) : isRare,
      rare, after, MDBuilder(context).createUnlikelyBranchWeights());
  builder.SetInsertPoint(rare);
  Value *corrected = builder.CreateSelect(isRare, emitRare(), usual);
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
  PHINode *merged = builder.CreatePHI(usual->getType(), 2);
  merged->addIncoming(usual, before);
  merged->addIncoming(corrected, rare);
  return merged;
}

Value *Operations::libraryFunction(Opcode op, ArrayRef<Value *> args) {
  bool isSingle = args[0]->getType()->getScalarType()->isFloatTy();
  const scalar::Routine &routine = scalar::routineFor(
      op, isSingle ? DType::Float32 : DType::Float64, hasFma);
  std::string symbol = "routine_" + std::string(opcodeName(op));
  auto emit = [&](ArrayRef<Value *> given) {
    SmallVector<Value *, 2> results = expand(routine.usual, given);
    if (!routine.rare)
      return results[0];
    return unlessRare(results[0], results[1], [&] {
      return callOutlined(symbol + "_rare", given, [&](ArrayRef<Value *> own) {
        return expand(*routine.rare, own)[0];
      });
    });
  };
  // A test is shorter than a call, and an outlined routine must give a float.
  if (infoOf(op).result == rules::Result::Truth)
    return emit(args);
  inlinedInstrs += routine.usual.instrs.size();
  return inlinedInstrs <= maxInlinedInstrs ? emit(args)
                                           : callOutlined(symbol, args, emit);
}

} // namespace dagplan::codegen
