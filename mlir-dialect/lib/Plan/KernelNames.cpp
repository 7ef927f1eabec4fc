// Finds the kinds of work in a kernel's expressions, and lists the costliest.

#include "KernelNames.h"

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/KernelNames.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::plan {
namespace {

using dag::Opcode;

class KindsOfWork {
public:
  void addProduct() { costs["matrix product"] = reductionCost; }

  void add(const dag::Expr &body) {
    // Whether each value comes from memory, as the index of a gather does.
    SmallVector<bool> isLoaded;
    for (const dag::Instr &instr : body.instrs) {
      bool hasLoadedArg = llvm::any_of(
          instr.args, [&](dag::InstrId arg) { return isLoaded[arg]; });
      isLoaded.push_back(hasLoadedArg || instr.op == Opcode::At);
      const rules::OpcodeInfo &info = infoOf(instr.op);
      if (instr.op == Opcode::At && hasLoadedArg)
        costs["gather"] += gatherCost;
      else if (instr.op == Opcode::Reduce)
        addReduction(Opcode(instr.imm), body[instr.args[1]].op);
      else if (isInexact(instr.type) && info.cost >= gatherCost)
        costs[instr.op == Opcode::Div ? "divide" : StringRef(info.name)] +=
            info.cost;
      else if (!hasTrait(instr.op, rules::Structural) && hasLoadedArg &&
               instr.type != DType::Int64)
        ++costs["arithmetic"];
    }
  }

  /// A GPU thread has no reductions, but adds to sums in an array of its own.
  void add(SweepAttr sweep) {
    const dag::Expr &body = sweep.getBody().getValue();
    add(body);
    ArrayRef<dag::InstrId> results = body.results;
    for (char effect : sweep.getEffects()) {
      if (effect == SweepAttr::multiply ||
          (effect == SweepAttr::store &&
           body[results[1]].op == Opcode::MulAdd &&
           body[results[1]].args[2] == results[0]))
        addProduct();
      results = results.drop_front(SweepAttr::resultsOf(effect));
    }
  }

  std::string name() && {
    constexpr size_t maxNamed = 4;
    auto kinds = costs.takeVector();
    llvm::sort(kinds, [](auto a, auto b) {
      return std::pair(-a.second, a.first) < std::pair(-b.second, b.first);
    });
    // The arithmetic of a reduction goes without saying.
    if (!kinds.empty() && kinds.front().second >= reductionCost)
      llvm::erase_if(kinds,
                     [](auto kind) { return kind.first == "arithmetic"; });
    kinds.resize(std::min(kinds.size(), maxNamed));
    return kinds.empty() ? "copy"
                         : llvm::join(llvm::make_first_range(kinds), ", ");
  }

private:
  /// A reduction comes first in a name, whatever else the kernel does. Cheaper
  /// operations than a gather count as plain arithmetic.
  static constexpr int64_t reductionCost = INT32_MAX, gatherCost = 16;

  void addReduction(Opcode combiner, Opcode term) {
    if (combiner == Opcode::Add && term == Opcode::Mul)
      addProduct();
    // A reduction of a reduction is named by the inner one.
    else if (term != Opcode::Reduce)
      costs[combiner == Opcode::Add   ? "sum"
            : combiner == Opcode::Max ? "maximum"
            : combiner == Opcode::Min ? "minimum"
                                      : "reduction"] = reductionCost;
  }

  llvm::MapVector<StringRef, int64_t> costs;
};

} // namespace

std::string nameKernel(Attribute kernel) {
  if (ExternKernelAttr code = externCodeOf(kernel))
    return "external " + code.getEntry().str();
  if (auto transpose = dyn_cast<TransposeKernelAttr>(kernel))
    return std::string(transpose.getToTile() ? format::loadRowsName
                                             : format::storeRowsName);
  if (isa<PrefetchKernelAttr>(kernel))
    return std::string(format::prefetchName);
  KindsOfWork kinds;
  if (auto loops = dyn_cast<LoopKernelAttr>(kernel))
    for (NestAttr nest : loops.getNests())
      kinds.add(nest.getBody().getValue());
  else
    for (SweepAttr sweep : cast<DeviceKernelAttr>(kernel).getSweeps())
      kinds.add(sweep);
  return std::move(kinds).name();
}

} // namespace dagplan::plan
