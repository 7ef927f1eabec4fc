#pragma once

#include "Compiler/Target/LLVM/Operations.h"
#include "KernelFunction.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::codegen {

/// The parts of `numbers` as one list, for a loop or a branch to carry.
KernelFunction::Values flatten(llvm::ArrayRef<Number> numbers);
void assignFlattened(llvm::MutableArrayRef<Number> numbers,
                     llvm::ArrayRef<llvm::Value *> values);

/// The code of a nest's single instructions, and what is known of them at the
/// point of emission. It picks the form of each access; the caller picks the
/// order.
class NestValues {
public:
  using Instr = dag::Instr;
  using InstrId = dag::InstrId;

  NestValues(KernelFunction &function, Operations &operations,
             plan::LoopKernelAttr kernel, plan::NestAttr nest);

  const dag::Expr &expr;
  const scalar::Scopes scopes;

  /// Whether it differs from lane to lane.
  bool isVarying(InstrId id) const;
  /// A linear value rises by 1 from lane to lane, and only lane 0's is kept.
  bool isLinear(InstrId id) const { return linear[id]; }
  bool isDestination(const Instr &instr) const;
  /// A gather that is only chosen by some lanes, as a boundary's is, is skipped
  /// where none does. Its Select then needs only its offset.
  bool skipsGather(const Instr &instr) const;

  /// Emits an instruction that is no loop, and whose arguments are defined.
  Number compute(InstrId id);
  void store(const Instr &destination, InstrId value);
  void define(InstrId id, Number value);
  bool isDefined(InstrId id) const;
  /// Forgets afterwards what `body` emits, which dominates nothing later.
  KernelFunction::Values
  inScope(llvm::function_ref<KernelFunction::Values()> body);

  Number own(InstrId id) const;
  Number as(bool isVector, InstrId id);
  Number splat(Number value);
  llvm::Value *pointer(int64_t buffer);

private:
  enum Form : uint8_t { Own, Splat, Pointer, Address, Lane, Divisor };
  using Key = std::tuple<unsigned, InstrId, int64_t>;

  Number cached(Key key, llvm::function_ref<Number()> create);
  bool findLinear(const Instr &instr) const;
  bool isGather(const Instr &instr) const;
  Number vector(InstrId id);
  llvm::Value *addressOf(const Instr &access);
  Number load(const Instr &read);
  Number selectGather(const Instr &select);
  bool sharesDivisor(InstrId id);
  Number divideByReciprocal(const Instr &division);
  Number reduceLanes(const Instr &reduce);

  KernelFunction &function;
  llvm::IRBuilder<> &builder;
  Operations &operations;
  plan::LoopKernelAttr kernel;
  int64_t lanes;
  std::vector<bool> linear;
  llvm::DenseMap<InstrId, int> divisionsBy;
  int sharedDivisions = 0;
  llvm::DenseMap<Key, Number> known;
  llvm::SmallVector<Key> log;
};

} // namespace dagplan::codegen
