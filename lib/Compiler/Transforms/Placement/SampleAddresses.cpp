// Interprets the index arithmetic of a kernel's sweeps, for many threads at
// once.

#include "SampleAddresses.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Evaluate.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

using namespace mlir;
using namespace dagplan::dag;

namespace dagplan::placement {
namespace {

/// The trip count that is assumed for a loop whose bounds only the run can
/// tell.
constexpr double guessedTrips = 8;

/// Evaluates one sweep. The second half of `threads` holds the neighbour of
/// each thread in the first half.
class SweepSampler {
public:
  SweepSampler(plan::LaunchOp launch, plan::SweepAttr sweep,
               ArrayRef<int64_t> threads)
      : launch(launch), trips(sweep.getTrips()),
        expr(sweep.getBody().getValue()), scopes(expr), threads(threads),
        values(expr.instrs.size()), isIndirect(expr.instrs.size()) {
    assert(threads.size() % 2 == 0 && "each thread has a neighbour");
    meanTrips.fill(1);
  }

  void run(std::vector<Address> &addresses) {
    std::vector<bool> isNeeded(expr.instrs.size());
    for (size_t id = expr.instrs.size(); id-- > 0;)
      if (isNeeded[id] || isOfBuffer(expr[id]))
        for (InstrId arg : expr[id].args)
          isNeeded[arg] = true;
    for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
      isIndirect[id] =
          instr.op == Opcode::At || llvm::any_of(instr.args, [&](InstrId arg) {
            return isIndirect[arg];
          });
      if (isNeeded[id])
        values[id] = compute(id);
      if (isOfBuffer(instr))
        addresses.push_back(addressOf(id));
    }
  }

private:
  /// An instruction's value in each thread, or nothing if it is unknown.
  using Values = std::vector<int64_t>;

  Value bufferOf(const Instr &at) { return launch->getOperand(at.imm); }
  bool isOfBuffer(const Instr &instr) {
    return instr.op == Opcode::At && instr.args.size() == 1 &&
           uint64_t(instr.imm) < launch->getNumOperands() &&
           sizeOf(bufferOf(instr)) > 0;
  }

  template <typename Function>
  Values forEachThread(Function function) const {
    Values result(threads.size());
    for (size_t k = 0; k < threads.size(); ++k)
      result[k] = function(k);
    return result;
  }

  Values offsetsOf(const Instr &at) {
    Values offsets = values[at.args[0]];
    int64_t last = sizeOf(bufferOf(at)) - 1;
    for (int64_t &offset : offsets)
      offset = std::clamp<int64_t>(offset, 0, last);
    return offsets;
  }

  double timesOf(InstrId id) const {
    double times = 1;
    for (auto [loop, count] : llvm::enumerate(trips))
      if (loop < maxAxes && (scopes.loopsOf(id) & axisBit(int64_t(loop))))
        times *= double(count);
    for (int64_t level = 0; level < scalar::laneLevel; ++level)
      if (scopes.loopsOf(id) & levelBit(level))
        times *= meanTrips[level];
    return times;
  }

  /// Threads of a warp that use the same address share one memory transaction.
  Address addressOf(InstrId id) {
    const Instr &at = expr[id];
    Address address{size_t(at.imm), timesOf(id), isIndirect[at.args[0]],
                    offsetsOf(at)};
    size_t pairs = address.offsets.size() / 2, different = 0;
    for (size_t k = 0; k < pairs; ++k)
      different += address.offsets[k] != address.offsets[pairs + k];
    if (pairs > 0)
      address.times *= std::max(double(different) / double(pairs),
                                1.0 / plan::DeviceKernelAttr::warpSize);
    address.offsets.resize(pairs);
    return address;
  }

  /// A thread and its neighbour get the same iteration, as they do in a warp.
  int64_t pickIteration(size_t k, InstrId loop, uint64_t count) const {
    return count == 0
               ? 0
               : int64_t(scramble(k % (threads.size() / 2), loop) % count);
  }

  Values computeVar(InstrId id) {
    const Instr &var = expr[id];
    if (var.imm == scalar::laneLevel)
      return forEachThread([&](size_t k) {
        return threads[k] % plan::DeviceKernelAttr::warpSize;
      });
    const Values &lo = values[var.args[0]], &hi = values[var.args[1]];
    meanTrips[var.imm] = guessedTrips;
    if (lo.empty() || hi.empty())
      return {};
    meanTrips[var.imm] = 0;
    return forEachThread([&](size_t k) {
      uint64_t count = hi[k] > lo[k] ? uint64_t(hi[k]) - uint64_t(lo[k]) : 0;
      meanTrips[var.imm] += double(count) / double(threads.size());
      return int64_t(uint64_t(lo[k]) + uint64_t(pickIteration(k, id, count)));
    });
  }

  Values load(const Instr &at) {
    auto constant = isOfBuffer(at)
                        ? bufferOf(at).getDefiningOp<plan::ConstantOp>()
                        : nullptr;
    if (!constant)
      return {};
    scalar::ConstantArray array{dtypeOf(constant), shapeOf(constant),
                                constant.getData().getBytes()};
    Values result = offsetsOf(at);
    for (int64_t &value : result)
      value = array.element(value);
    return result;
  }

  Values compute(InstrId id) {
    const Instr &instr = expr[id];
    if (isComplex(instr.type))
      return {};
    switch (instr.op) {
    case Opcode::Const:
      return Values(threads.size(), instr.imm);
    case Opcode::Operand:
      if (instr.imm == 0)
        return threads.vec();
      return isInexact(instr.type)
                 ? Values()
                 : Values(threads.size(),
                          launch.getParameters()[instr.imm - 1]);
    case Opcode::Index:
      if (size_t(instr.imm) >= trips.size())
        return {};
      return forEachThread(
          [&](size_t k) { return pickIteration(k, id, trips[instr.imm]); });
    case Opcode::Var:
      return computeVar(id);
    case Opcode::At:
      return load(instr);
    case Opcode::Reduce:
      return {};
    default:
      break;
    }
    SmallVector<const int64_t *, 3> args;
    for (InstrId arg : instr.args) {
      if (values[arg].empty())
        return {};
      args.push_back(values[arg].data());
    }
    Values result(threads.size());
    if (!scalar::apply(instr.op, instr.type, expr[instr.args.back()].type, args,
                       result))
      return {};
    return result;
  }

  plan::LaunchOp launch;
  ArrayRef<int64_t> trips;
  const Expr &expr;
  scalar::Scopes scopes;
  ArrayRef<int64_t> threads;
  std::vector<Values> values;
  std::vector<bool> isIndirect;
  /// The mean trip count of the latest reduction at each level.
  std::array<double, maxReductionLevels> meanTrips{};
};

} // namespace

uint64_t scramble(uint64_t a, uint64_t b) {
  constexpr uint64_t odd = 0x9e3779b97f4a7c15;
  uint64_t bits = (a * odd + b + 1) * odd;
  bits = (bits ^ (bits >> 31)) * odd;
  return bits ^ (bits >> 29);
}

std::vector<Address> sampleAddresses(plan::LaunchOp launch,
                                     ArrayRef<int64_t> threads) {
  std::vector<int64_t> withNeighbours = threads.vec();
  for (int64_t thread : threads)
    withNeighbours.push_back(thread > 0 ? thread - 1 : 1);
  std::vector<Address> addresses;
  for (plan::SweepAttr sweep :
       cast<plan::DeviceKernelAttr>(launch.getKernel()).getSweeps())
    if (sweep.getEffects().find_first_not_of(plan::SweepAttr::prefetch) !=
        StringRef::npos)
      SweepSampler(launch, sweep, withNeighbours).run(addresses);
  return addresses;
}

} // namespace dagplan::placement
