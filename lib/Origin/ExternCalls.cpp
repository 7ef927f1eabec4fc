// A kernel's code is opaque. So it is called again with some of its bad
// operands made finite, and a result that stays bad does not come from those.

#include "ExternCalls.h"

#include "dagplan/Compiler/Pipeline/Options.h"
#include "dagplan/Compiler/Target/Compile.h"
#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Support/MemoryFile.h"
#include "dagplan/Support/StagedOutput.h"

#include <cstring>

using namespace mlir;

namespace dagplan::origin {
namespace {

using Results = std::vector<std::shared_ptr<Values>>;

/// An element of one of several arrays.
struct Place {
  size_t array;
  int64_t element;
};

/// Returns the bytes of a finite element of `array`, which is likelier than any
/// fixed number to suit the kernel, or else those of 1.
std::string finiteElementOf(const Values &array) {
  int64_t itemBytes = itemSize(array.dtype);
  for (int64_t k = 0; k < array.size(); ++k)
    if (finitenessOf(array.at(k)) == Finiteness::Finite)
      return array.bytes.substr(k * itemBytes, itemBytes).str();
  std::string one(itemBytes, 0);
  float single = 1;
  double wide = 1;
  if (realType(array.dtype) == DType::Float32)
    std::memcpy(one.data(), &single, sizeof single);
  else
    std::memcpy(one.data(), &wide, sizeof wide);
  return one;
}

class Experiment {
public:
  Experiment(format::KernelFunction function, ArrayRef<ValuesRef> operands,
             ArrayRef<dag::ParamAttr> outs)
      : function(function), operands(operands), outs(outs),
        standIns(operands.size()) {
    for (auto [k, operand] : llvm::enumerate(operands)) {
      if (operand->origins.empty())
        continue;
      standIns[k] = finiteElementOf(*operand);
      for (int64_t element : operand->badElements())
        suspects.push_back({k, element});
    }
    std::ranges::sort(suspects, {},
                      [&](Place place) { return originOf(place); });
  }

  Results run(Origin here) {
    Results results = callWith(suspects.size());
    std::vector<Place> unexplained;
    for (int64_t offset = 0; auto [k, result] : llvm::enumerate(results)) {
      for (int64_t element : result->badElements()) {
        result->setOrigin(element, here.at(offset + element));
        unexplained.push_back({k, element});
      }
      offset += result->size();
    }
    if (unexplained.empty() || suspects.empty())
      return results;
    takeSpoiled(unexplained, callWith(0));
    // Each suspect costs at least a call, and only the earliest origins matter.
    constexpr int maxSuspects = 32;
    size_t cleared = 0;
    for (int round = 0; !unexplained.empty() && cleared < suspects.size();
         ++round) {
      std::vector<Place> spoiled;
      if (round < maxSuspects) {
        cleared = findNextCulprit(cleared, unexplained);
        spoiled = takeSpoiled(unexplained, callWith(cleared + 1));
      } else {
        spoiled.swap(unexplained);
      }
      Origin origin = originOf(suspects[cleared++]);
      for (auto [k, element] : spoiled)
        if (!origin.isIntended ||
            finitenessOf(results[k]->at(element)) != Finiteness::Nan)
          results[k]->setOrigin(element, origin);
    }
    return results;
  }

private:
  Origin originOf(Place suspect) const {
    return operands[suspect.array]->origins[suspect.element];
  }

  static bool isBad(const Results &results, Place place) {
    return finitenessOf(results[place.array]->at(place.element)) !=
           Finiteness::Finite;
  }

  /// Removes and returns the places that are bad in `results`.
  static std::vector<Place> takeSpoiled(std::vector<Place> &places,
                                        const Results &results) {
    auto spoiled = std::ranges::partition(
        places, [&](Place place) { return !isBad(results, place); });
    std::vector<Place> taken(spoiled.begin(), spoiled.end());
    places.erase(spoiled.begin(), spoiled.end());
    return taken;
  }

  /// Returns the first suspect from `first` on that spoils any of `places`.
  size_t findNextCulprit(size_t first, ArrayRef<Place> places) const {
    auto isHarmless = [&](size_t last) {
      Results results = callWith(last + 1);
      return llvm::none_of(places,
                           [&](Place place) { return isBad(results, place); });
    };
    if (first + 1 == suspects.size() || !isHarmless(first))
      return first;
    return *llvm::partition_point(llvm::seq(first + 1, suspects.size() - 1),
                                  isHarmless);
  }

  /// Calls the kernel with all but the first `kept` suspects made finite.
  Results callWith(size_t kept) const {
    std::vector<std::vector<char>> copies;
    for (const ValuesRef &operand : operands)
      copies.emplace_back(operand->bytes.begin(), operand->bytes.end());
    for (auto [k, element] : ArrayRef(suspects).drop_front(kept))
      llvm::copy(standIns[k], &copies[k][element * standIns[k].size()]);
    Results results;
    std::vector<uint64_t> args;
    for (std::vector<char> &copy : copies)
      args.push_back(reinterpret_cast<uint64_t>(copy.data()));
    for (dag::ParamAttr out : outs) {
      RankedTensorType type = out.getArrayType();
      results.push_back(std::make_shared<Values>(
          dag::dtypeOfElement(type.getElementType()).value_or(DType::Bool),
          type.getShape()));
      args.push_back(
          reinterpret_cast<uint64_t>(results.back()->storage.data()));
    }
    function(args.data(), nullptr, 0);
    return results;
  }

  format::KernelFunction function;
  ArrayRef<ValuesRef> operands;
  ArrayRef<dag::ParamAttr> outs;
  /// The operands' elements that are not finite, in the order of their origins.
  std::vector<Place> suspects;
  std::vector<std::string> standIns;
};

} // namespace

dag::KernelOp ExternCalls::kernelOf(dag::ExternOp op) {
  return symbols.lookupSymbolIn<dag::KernelOp>(op->getParentOfType<ModuleOp>(),
                                               op.getKernelAttr());
}

SmallVector<dag::ParamAttr> ExternCalls::resultsOf(dag::ExternOp op) {
  SmallVector<dag::ParamAttr> outs;
  for (auto param : kernelOf(op).getParams().getAsRange<dag::ParamAttr>())
    if (param.getRole() == dag::ParamRole::Out)
      outs.push_back(param);
  return outs;
}

format::KernelFunction ExternCalls::functionOf(dag::KernelOp kernel) {
  format::KernelFunction &function = functions[kernel];
  if (function)
    return function;
  Attribute code = plan::ExternKernelAttr::get(
      kernel.getContext(), kernel.getSymNameAttr(), kernel.getEntryAttr(),
      kernel.getParams(), kernel.getSourceAttr());
  TemporaryFolder folder;
  format::Plan plan;
  format::Kernel &entry = plan.kernels.emplace_back();
  codegen::compileKernels(code, *createTarget({}), /*useCache=*/false,
                          folder.path(), plan);
  function =
      libraries.emplace_back(loadKernelLibrary(folder.path() / entry.library))
          .find<format::KernelFunction>(entry.symbol);
  return function;
}

std::vector<ValuesRef>
ExternCalls::call(dag::ExternOp op, ArrayRef<ValuesRef> operands, Origin here) {
  SmallVector<dag::ParamAttr> outs = resultsOf(op);
  Results results =
      Experiment(functionOf(kernelOf(op)), operands, outs).run(here);
  return {results.begin(), results.end()};
}

} // namespace dagplan::origin
