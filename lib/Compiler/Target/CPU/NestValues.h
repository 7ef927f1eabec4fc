// Declares the emitter of single instructions within a loop nest on a CPU.

#pragma once

#include "Compiler/Target/LLVM/Operations.h"
#include "KernelFunction.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::codegen {

/// Returns the real and imaginary parts of `numbers` as one list, which a loop
/// or a branch can carry. `assignFlattened` is the inverse.
KernelFunction::Values flatten(llvm::ArrayRef<Number> numbers);
void assignFlattened(llvm::MutableArrayRef<Number> numbers,
                     llvm::ArrayRef<llvm::Value *> values);

/// Emits the instructions of a nest one by one, and remembers the values that
/// dominate the insertion point. It chooses how each is computed, and its
/// caller chooses the order.
class NestValues {
public:
  using Instr = dag::Instr;
  using InstrId = dag::InstrId;

  /// Up to this many buffer addresses or parameters are loaded once, and stay
  /// in registers. More would be spilled, so they are loaded at each use.
  static constexpr int64_t maxHoisted = 8;

  NestValues(KernelFunction &function, Operations &operations,
             plan::LoopKernelAttr kernel, plan::NestAttr nest);

  const dag::Expr &expr;
  const scalar::Scopes scopes;

  /// Returns whether the value differs from lane to lane.
  bool isVarying(InstrId id) const;
  /// A linear value changes by a constant stride from lane to lane, so only
  /// lane 0 is computed.
  bool isLinear(InstrId id) const { return strides[id] != 0; }
  /// Returns whether `instr` names the place of a store, and so is not loaded.
  bool isDestination(const Instr &instr) const;
  /// Returns whether the value is a long library function of real vectors.
  bool isLongRoutine(InstrId id) const;
  /// Returns whether it is that, or a division or a root of real vectors.
  bool isSlow(InstrId id) const;
  /// Returns how many registers a vector of the value's type takes.
  int64_t vectorsPer(InstrId id) const;
  /// Emits calls of one long routine as one call on a wider vector.
  void defineCalls(llvm::ArrayRef<InstrId> calls);
  bool isGather(const Instr &instr) const;
  /// Emits the test of whether `condition` has this truth in some lane.
  llvm::Value *isChosen(InstrId condition, bool truth);

  /// Emits an instruction that is not a loop, and whose arguments are defined.
  Number compute(InstrId id);
  /// Returns how many of the first `stores`, which are pairs of a destination
  /// and a value, are made at once. They are several if their lanes alternate
  /// in memory.
  size_t countInterleaved(llvm::ArrayRef<InstrId> stores) const;
  /// Makes stores that `countInterleaved` has put together.
  void store(llvm::ArrayRef<InstrId> stores);
  /// Returns whether this accesses a buffer that is too large for the cache,
  /// and its lanes are close together.
  bool isStream(const Instr &access) const;
  /// Returns the accesses that lead the nest's way through its streamed
  /// buffers, of which there is one for each run of neighbouring accesses.
  llvm::SmallVector<InstrId> findStreams(int64_t innermostLoop) const;
  /// Prefetches the lines that such an access will reach after `distance`
  /// bytes. Its offset must be defined.
  void prefetchAhead(const Instr &access, int64_t distance);
  /// Computes each lane of `id` as a scalar, if a gather's offset needs it.
  void hoistLanes(InstrId id);
  void define(InstrId id, Number value);
  /// Defines a vector of floats as what lies at `address`. It is loaded for
  /// each use, and so takes no register in between.
  void defineInMemory(InstrId id, llvm::Value *address);
  bool isDefined(InstrId id) const;
  /// Calls `body` and then forgets the values that it defined, because they do
  /// not dominate the code that follows.
  KernelFunction::Values
  inScope(llvm::function_ref<KernelFunction::Values()> body);

  /// Returns a value as it was defined, or widened to a vector if `isVector`.
  Number valueOf(InstrId id);
  Number valueAs(bool isVector, InstrId id);
  Number splat(Number value);
  llvm::Value *pointer(int64_t buffer);

private:
  /// The kinds of value that are remembered. A key has one of these, an
  /// instruction, and a buffer or a lane.
  enum Form : uint8_t {
    Defined,
    InMemory,
    Splat,
    Pointer,
    Address,
    Lane,
    Divisor,
    Bits,
    Fetched
  };
  using Key = std::tuple<unsigned, InstrId, int64_t>;

  Number cached(Key key, llvm::function_ref<Number()> create);
  int64_t findStride(const Instr &instr) const;
  bool isReloaded(InstrId id) const;
  Number vector(InstrId id);
  llvm::Value *addressOf(const Instr &access);
  bool isScalarized(InstrId id) const;
  llvm::Value *laneOf(InstrId id, int64_t lane);
  bool hasDistantLanes(const Instr &access) const;
  KernelFunction::Values laneAddresses(const Instr &access);
  bool hasShuffledLanes(const Instr &access) const;
  InstrId neighbourOf(const Instr &read, int64_t distance) const;
  std::pair<int64_t, int64_t> runAround(const Instr &read) const;
  Number loadComponents(const Instr &read);
  std::optional<Number> loadWithNeighbours(const Instr &read);
  bool loadsInOrder(int64_t maxLoads) const;
  void prefetch(llvm::Value *address, int64_t distance);
  std::optional<InstrId> findWrap(InstrId offset) const;
  std::optional<Number> loadAcrossWrap(const Instr &read, InstrId wrap);
  Number load(const Instr &read);
  bool sharesDivisor(InstrId id);
  Number divideByReciprocal(const Instr &division);
  Number narrowLinear(const Instr &cast);
  Number reduceLanes(const Instr &reduce);

  KernelFunction &function;
  llvm::IRBuilder<> &builder;
  Operations &operations;
  plan::LoopKernelAttr kernel;
  int64_t lanes;
  /// The stride of each linear value, and 0 for any other.
  std::vector<int64_t> strides;
  /// Whether gathers need the value lane by lane.
  std::vector<bool> isInOffset;
  /// The reads whose lanes are not consecutive, by their buffer and the two
  /// parts of their offset.
  llvm::DenseMap<std::tuple<int64_t, InstrId, int64_t>, InstrId> scatteredReads;
  llvm::DenseMap<InstrId, int> divisionsBy;
  int sharedDivisions = 0;
  llvm::DenseMap<Key, Number> known;
  /// The keys of `known`, in the order in which they were added.
  llvm::SmallVector<Key> keysInOrder;
};

} // namespace dagplan::codegen
