// Turns each einsum into a tree of contractions of two operands, in the
// cheapest order that it can find.

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Rules/EinsumSpec.h"
#include "dagplan/Support/Fail.h"

#include <bit>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_LOWEREINSUMS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// A set of an einsum's letters. The bit of a letter is its distance from 'A'.
using LabelSet = uint64_t;

LabelSet labelBit(char label) { return LabelSet{1} << (label - 'A'); }

struct Factor {
  Value array;
  /// The letter of each axis.
  std::string labels;
  /// The labels along which it is not broadcast.
  LabelSet varying = 0;
};

/// Identifies the product of two operands, by an einsum's spec, their positions
/// in it, and their arrays.
using Pair = std::tuple<Attribute, unsigned, Value, Value>;
/// How many einsums could share the product of each pair.
using PairCounts = DenseMap<Pair, int64_t>;

constexpr size_t maxOptimalFactors = 8;

Pair pairOf(dag::EinsumOp einsum, unsigned subset) {
  return {einsum.getSpecAttr(), subset,
          einsum->getOperand(std::countr_zero(subset)),
          einsum->getOperand(std::bit_width(subset) - 1)};
}

class EinsumLowering {
public:
  EinsumLowering(dag::EinsumOp einsum, const PairCounts &pairCounts)
      : einsum(einsum), pairCounts(pairCounts), builder(einsum),
        location(einsum.getLoc()), dtype(dag::dtypeOf(einsum)) {
    rules::EinsumLabels spec = rules::parseEinsumSpec(einsum.getSpec());
    output = spec.result;
    extents.fill(1);
    for (auto [array, labels] :
         llvm::zip_equal(einsum.getInputs(), spec.operands)) {
      Factor factor{array, std::string(labels)};
      for (auto [label, extent] : llvm::zip_equal(labels, dag::shapeOf(array)))
        if (extent != 1) {
          extents[label - 'A'] = extent;
          factor.varying |= labelBit(label);
        }
      factors.push_back(factor);
    }
    for (char label : output)
      outputLabels |= labelBit(label);
  }

  Value run() {
    for (const Factor &factor : factors)
      countUses(factor, 1);
    while (factors.size() > maxOptimalFactors)
      contractCheapestPair();
    if (factors.size() <= 2)
      return contract(factors, output).array;
    findBestSplits();
    return contractSubset((1U << factors.size()) - 1).array;
  }

private:
  double volume(LabelSet labels) const {
    double product = 1;
    for (; labels != 0; labels &= labels - 1)
      product *= static_cast<double>(extents[std::countr_zero(labels)]);
    return product;
  }

  /// Writing an element of the result costs about two multiplications.
  double cost(LabelSet all, LabelSet kept) const {
    return volume(all) + 2 * volume(kept);
  }

  void countUses(const Factor &factor, int64_t change) {
    for (LabelSet labels = factor.varying; labels != 0; labels &= labels - 1)
      uses[std::countr_zero(labels)] += change;
  }

  /// Returns the labels of the chosen factors that the other factors or the
  /// output need.
  LabelSet keptLabels(ArrayRef<size_t> chosen) const {
    LabelSet all = 0;
    for (size_t k : chosen)
      all |= factors[k].varying;
    LabelSet kept = all & outputLabels;
    for (; all != 0; all &= all - 1) {
      LabelSet label = all & -all;
      if (llvm::count_if(chosen, [&](size_t k) {
            return factors[k].varying & label;
          }) < uses[std::countr_zero(label)])
        kept |= label;
    }
    return kept;
  }

  LabelSet labelsOfSubset(unsigned subset) const {
    SmallVector<size_t> chosen;
    for (; subset != 0; subset &= subset - 1)
      chosen.push_back(std::countr_zero(subset));
    return chosen.size() == 1 ? factors[chosen[0]].varying : keptLabels(chosen);
  }

  void findBestSplits() {
    unsigned count = 1U << factors.size();
    std::vector<double> costs(count);
    std::vector<LabelSet> labels(count);
    bestSplits.resize(count);
    // A field's derivatives in three directions serve all its physical ones.
    double largest = 3 * volume(outputLabels);
    for (const Factor &factor : factors)
      largest = std::max(largest, volume(factor.varying));
    for (unsigned subset = 1; subset < count; ++subset) {
      labels[subset] = labelsOfSubset(subset);
      for (unsigned left = (subset - 1) & subset; left != 0;
           left = (left - 1) & subset) {
        unsigned right = subset ^ left;
        double total = costs[left] + costs[right] +
                       cost(labels[left] | labels[right], labels[subset]);
        if (left < right &&
            (bestSplits[subset] == 0 || total < costs[subset])) {
          costs[subset] = total;
          bestSplits[subset] = left;
        }
      }
      // Only a sum is worth sharing; a plain product would be inlined again.
      // One that is larger still, as a matrix for each element of a mesh
      // would be, is slow to read and hides the structure of a constant matrix.
      if (std::popcount(subset) == 2 && volume(labels[subset]) <= largest &&
          einsum->getNumOperands() == factors.size() &&
          labels[subset] != (labels[bestSplits[subset]] |
                             labels[subset ^ bestSplits[subset]]))
        costs[subset] /= double(pairCounts.at(pairOf(einsum, subset)));
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): at most maxOptimalFactors deep.
  Factor contractSubset(unsigned subset) {
    if (std::has_single_bit(subset))
      return factors[std::countr_zero(subset)];
    Factor left = contractSubset(bestSplits[subset]);
    Factor right = contractSubset(subset ^ bestSplits[subset]);
    bool isAll = subset + 1 == bestSplits.size();
    return contract({left, right},
                    isAll ? output
                          : orderAxes(left, right, labelsOfSubset(subset)));
  }

  /// Pairs the last factor with the best of a few before it.
  void contractCheapestPair() {
    size_t last = factors.size() - 1;
    auto keptWith = [&](size_t partner) { return keptLabels({last, partner}); };
    auto costWith = [&](size_t partner) {
      return cost(factors[last].varying | factors[partner].varying,
                  keptWith(partner));
    };
    size_t best = last - 1;
    for (size_t partner = last - maxOptimalFactors; partner < last; ++partner)
      if (costWith(partner) < costWith(best))
        best = partner;
    Factor product =
        contract({factors[best], factors[last]},
                 orderAxes(factors[best], factors[last], keptWith(best)));
    countUses(factors[best], -1);
    countUses(factors[last], -1);
    countUses(product, 1);
    factors[best] = product;
    factors.pop_back();
  }

  /// Orders the axes of a partial product so that its rows stay rows. The
  /// larger factor's axes keep their order, and those of the other replace the
  /// first axis that is summed away. A product that has the output's axes has
  /// them in the output's order, so that the rest is elementwise.
  std::string orderAxes(const Factor &a, const Factor &b, LabelSet kept) const {
    if (kept == outputLabels)
      return output;
    bool isFirstLarger = volume(a.varying) >= volume(b.varying);
    const Factor &large = isFirstLarger ? a : b;
    const Factor &small = isFirstLarger ? b : a;
    size_t gap = large.labels.size();
    for (auto [axis, label] : llvm::enumerate(large.labels))
      if (large.varying & ~kept & labelBit(label))
        gap = std::min(gap, axis);
    std::string candidates = large.labels.substr(0, gap);
    for (char label : small.labels)
      if (!(large.varying & labelBit(label)))
        candidates += label;
    std::string order;
    for (char label : candidates + large.labels.substr(gap))
      if (kept & labelBit(label)) {
        order += label;
        kept &= ~labelBit(label);
      }
    return order;
  }

  Factor contract(ArrayRef<Factor> operands, const std::string &labels) {
    Shape shape;
    for (char label : labels)
      shape.push_back(extents[label - 'A']);
    if (!dag::isArrayType(einsum.getType().clone(shape)))
      fail("a partial product has the shape ", describeShape(shape),
           ", which is beyond the limits on one array");
    MapBuilder scalars(shape);
    llvm::SmallDenseMap<char, InstrId> indexOf;
    Factor result{nullptr, labels};
    for (auto [label, index] : llvm::zip_equal(labels, scalars.indices())) {
      indexOf[label] = index;
      result.varying |= extents[label - 'A'] == 1 ? 0 : labelBit(label);
    }
    bool isLogical = dtype == DType::Bool;
    Indices vars;
    std::optional<InstrId> product;
    for (const Factor &factor : operands) {
      Indices indices;
      for (auto [label, extent] :
           llvm::zip_equal(factor.labels, dag::shapeOf(factor.array))) {
        if (extent != 1 && !indexOf.contains(label))
          indexOf[label] = vars.emplace_back(
              scalars.var(int64_t(vars.size()), scalars.integer(0),
                          scalars.integer(extent)));
        indices.push_back(extent == 1 ? scalars.integer(0) : indexOf[label]);
      }
      InstrId value = scalars.cast(scalars.read(factor.array, indices), dtype);
      product = product ? scalars.binary(isLogical ? Opcode::And : Opcode::Mul,
                                         *product, value)
                        : value;
    }
    InstrId total = product.value_or(0);
    for (InstrId var : llvm::reverse(vars))
      total = scalars.reduce(isLogical ? Opcode::Or : Opcode::Add, var, total);
    result.array = scalars.create(builder, location, total);
    return result;
  }

  dag::EinsumOp einsum;
  const PairCounts &pairCounts;
  OpBuilder builder;
  Location location;
  DType dtype;
  std::string output;
  LabelSet outputLabels = 0;
  std::array<int64_t, 64> extents{};
  /// For each label, the number of factors that use it.
  std::array<int64_t, 64> uses{};
  std::vector<Factor> factors;
  /// For each subset of the factors, one side of its last contraction.
  std::vector<unsigned> bestSplits;
};

struct LowerEinsumsPass : impl::LowerEinsumsBase<LowerEinsumsPass> {
  void runOnOperation() override {
    auto einsums = llvm::to_vector(getOperation().getOps<dag::EinsumOp>());
    PairCounts pairCounts;
    for (dag::EinsumOp einsum : einsums)
      if (einsum->getNumOperands() <= maxOptimalFactors)
        for (unsigned second = 1; second < einsum->getNumOperands(); ++second)
          for (unsigned first = 0; first < second; ++first)
            ++pairCounts[pairOf(einsum, 1U << first | 1U << second)];
    // Readers are lowered first, so that each einsum still has the operands
    // that were counted.
    for (dag::EinsumOp einsum : llvm::reverse(einsums)) {
      try {
        replaceNode(einsum, EinsumLowering(einsum, pairCounts).run());
      } catch (const Error &error) {
        emitError(einsum.getLoc(), error.what());
        return signalPassFailure();
      }
    }
  }
};

} // namespace
} // namespace dagplan::fusion
