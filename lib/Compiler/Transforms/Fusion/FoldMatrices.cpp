// Multiplies a constant square matrix into the constant matrices of the
// products that it is applied to.

#include "Maps/MatrixProduct.h"
#include "Maps/Products.h"
#include "Maps/SumFactorization.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Dialect/Dag/NodeShares.h"

#include "llvm/ADT/EquivalenceClasses.h"

#include <bit>
#include <cfloat>
#include <cmath>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_FOLDMATRICES
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// Multiplying two matrices at plan time may take this many multiplications, or
/// up to the second number if 16 steps would take as many to apply the matrix.
constexpr int64_t smallFoldWork = int64_t{1} << 20;
constexpr int64_t maxFoldWork = int64_t{1} << 29;
/// The most maps between a square matrix and the products that absorb it.
constexpr size_t maxMapsPerFold = 256;

/// A square constant matrix, applied along one axis of a value.
struct Transform {
  Value matrix;
  /// The matrix's axis that is summed over.
  int64_t summed;
  int64_t axis;

  bool operator==(const Transform &) const = default;
};

/// A map that only applies a transform to one array.
struct Application {
  dag::MapOp map;
  Value array;
  Transform transform;
};

std::optional<Application> matchApplication(dag::MapOp map) {
  std::optional<ConstantProduct> product = matchConstantProduct(map);
  if (!product || product->vars.size() != 1 || product->matrix.axes.size() != 2)
    return std::nullopt;
  const Expr &expr = exprOf(map);
  ArrayRef<int64_t> square = dag::shapeOf(product->matrix.array);
  dag::LoopSet var = dag::levelBit(expr[product->vars[0]].imm);
  std::optional<int64_t> summed = product->matrix.axisFollowing(var);
  if (!summed || square[0] != square[1] ||
      scalar::constantExtent(expr, product->vars[0]) != square[0])
    return std::nullopt;
  const Read::Axis &kept = product->matrix.axes[1 - *summed];
  for (const Read &read : Reads(map).all) {
    std::optional<int64_t> axis = read.axisFollowing(var);
    if (read.id != product->other || !axis || !kept.isPlain ||
        kept.loops != dag::axisBit(*axis) ||
        read.array.getType() != map.getType())
      continue;
    for (int64_t other = 0; other < std::ssize(read.axes); ++other)
      if (other != *axis && dag::shapeOf(map)[other] != 1 &&
          read.axisFollowing(dag::axisBit(other)) != other)
        return std::nullopt;
    return Application{
        map, read.array, {product->matrix.array, *summed, *axis}};
  }
  return std::nullopt;
}

/// Returns the axis of the matrix that runs along the product's `axis`, if
/// nothing else in the product varies along that.
std::optional<int64_t>
matrixAxisFor(dag::MapOp map, const ConstantProduct &product, int64_t axis) {
  auto isFree = [&](const Read &read) {
    return read.id == product.matrix.id || !(read.loops() & dag::axisBit(axis));
  };
  int64_t entries = dag::sizeOf(product.matrix.array);
  int64_t allowed =
      entries / 16 <= dag::sizeOf(map) ? maxFoldWork : smallFoldWork;
  Reads reads(map);
  if (!llvm::all_of(reads.all, isFree) || reads.boundLoops != 0 ||
      (scalar::Scopes(exprOf(map)).loopsOf(product.other) &
       dag::axisBit(axis)) ||
      entries > allowed / dag::shapeOf(map)[axis])
    return std::nullopt;
  return product.matrix.axisFollowing(dag::axisBit(axis));
}

using Terms = SmallVector<std::pair<Value, int64_t>, 2>;

/// If `map` is a linear combination whose coefficients are constant along
/// `axis`, returns the arrays that it combines, each with its own axis. A
/// matrix that is applied to the map may be applied to those instead.
std::optional<Terms> matchCombination(dag::MapOp map, int64_t axis) {
  const Expr &expr = exprOf(map);
  Reads reads(map);
  enum Kind : uint8_t { Constant, Linear, Other };
  SmallVector<Kind> kinds;
  Terms terms;
  const Read *nextRead = reads.all.begin();
  for (const Instr &instr : expr.instrs) {
    Kind &kind = kinds.emplace_back(Other);
    if (scalar::isRead(instr)) {
      const Read &read = *nextRead++;
      if (!(read.loops() & dag::axisBit(axis))) {
        kind = Constant;
      } else if (auto own = read.axisFollowing(dag::axisBit(axis))) {
        kind = Linear;
        terms.emplace_back(read.array, *own);
      }
      continue;
    }
    // A zero counts as a term, since Python's `sum` starts from zero.
    auto isTerm = [&](InstrId arg) {
      return kinds[arg] == Linear || scalar::realConstant(expr[arg]) == 0;
    };
    auto scales = [&](int factor) {
      return kinds[instr.args[factor]] == Constant &&
             kinds[instr.args[1 - factor]] == Linear;
    };
    bool isLinear = false;
    if (instr.op == Opcode::Add || instr.op == Opcode::Sub ||
        instr.op == Opcode::Neg)
      isLinear = llvm::all_of(instr.args, isTerm);
    else if (instr.op == Opcode::Mul || instr.op == Opcode::MulAdd)
      isLinear = (scales(0) || scales(1)) &&
                 llvm::all_of(llvm::drop_begin(instr.args, 2), isTerm);
    else if (instr.op == Opcode::Div)
      isLinear = scales(1);
    if (llvm::all_of(instr.args,
                     [&](InstrId arg) { return kinds[arg] == Constant; }))
      kind = instr.op == Opcode::Index && instr.imm == axis ? Other : Constant;
    else if (isLinear)
      kind = Linear;
  }
  // An array that is a term must not also be a coefficient, or the matrix would
  // change the coefficient too.
  for (const Read &read : reads.all)
    if (kinds[read.id] != Linear &&
        llvm::is_contained(llvm::make_first_range(terms), read.array))
      return std::nullopt;
  return kinds[expr.results.front()] == Linear ? std::optional(terms)
                                               : std::nullopt;
}

/// Returns the arrays to transform in place of `map`. For a product that can
/// absorb the matrix, the list is empty.
std::optional<Terms> termsOf(dag::MapOp map, int64_t axis) {
  if (!scalar::hasReduction(exprOf(map)))
    return matchCombination(map, axis);
  std::optional<ConstantProduct> product = matchConstantProduct(map);
  return product && matrixAxisFor(map, *product, axis) ? std::optional(Terms())
                                                       : std::nullopt;
}

/// Applications that share values succeed or fail together: a value may change
/// only if every reader wants it changed in the same way.
class MatrixFolder {
public:
  Magnitudes run(Block &block) && {
    for (auto map : block.getOps<dag::MapOp>())
      if (std::optional<Application> application = matchApplication(map))
        trace(applications.emplace_back(*application));
    for (const auto &[value, transform] : wanted)
      if (isMaterialized(value.getDefiningOp()) ||
          llvm::any_of(value.getUsers(), [&, array = value](Operation *user) {
            return !passedUp.contains({user, array});
          }))
        blocked.push_back(value);
    DenseSet<Value> blockedSets;
    for (Value value : blocked)
      blockedSets.insert(sets.getOrInsertLeaderValue(value));
    auto isFree = [&](Value value) {
      return !blockedSets.contains(sets.getOrInsertLeaderValue(value));
    };
    shareProducts(isFree);
    for (const auto &[value, transform] : wanted)
      if (isFree(value))
        foldInto(value.getDefiningOp<dag::MapOp>(), transform);
    for (const Application &application : applications)
      if (isFree(application.array))
        replaceNode(application.map, application.array);
    eraseDeadNodes(block);
    return std::move(magnitudes);
  }

private:
  /// The products do the work of the applications that they absorb. Both share
  /// it in proportion to what they cost as written.
  void shareProducts(function_ref<bool(Value)> isFree) {
    struct Set {
      dag::NodeShares applications;
      double applying = 0, multiplying = 0;
      SmallVector<dag::MapOp> products;
    };
    auto costOf = [](dag::MapOp map) {
      return 1 + scalar::Scopes(exprOf(map)).cost() * double(dag::sizeOf(map));
    };
    DenseMap<Value, Set> byLeader;
    for (Application &application : applications)
      if (isFree(application.array)) {
        Set &set = byLeader[sets.getLeaderValue(application.array)];
        set.applications.add(application.map.getLoc(), costOf(application.map));
        set.applying += costOf(application.map);
      }
    for (Value value : wanted.keys())
      if (auto map = value.getDefiningOp<dag::MapOp>();
          isFree(value) && matchConstantProduct(map)) {
        Set &set = byLeader[sets.getLeaderValue(value)];
        set.products.push_back(map);
        set.multiplying += costOf(map);
      }
    for (auto &[leader, set] : byLeader) {
      set.applications.keepCostliest();
      for (dag::MapOp product : set.products) {
        dag::NodeShares shares;
        shares.add(product.getLoc(), set.multiplying);
        shares.add(set.applications, set.applying);
        product->setLoc(shares.attachTo(product.getLoc()));
      }
    }
  }

  void trace(const Application &application) {
    passedUp.insert({application.map, application.array});
    size_t blockedBefore = blocked.size();
    SmallVector<std::pair<Value, int64_t>> pending{
        {application.array, application.transform.axis}};
    for (size_t count = 0; !pending.empty(); ++count) {
      auto [value, axis] = pending.pop_back_val();
      sets.unionSets(application.array, value);
      Transform transform = application.transform;
      transform.axis = axis;
      auto [entry, isNew] = wanted.try_emplace(value, transform);
      if (!isNew && entry->second == transform)
        continue;
      auto map = value.getDefiningOp<dag::MapOp>();
      bool isOpen =
          isNew && map && !applied.contains(value) && count <= maxMapsPerFold;
      std::optional<Terms> terms = isOpen ? termsOf(map, axis) : std::nullopt;
      if (terms && staysInRange(map, transform.matrix))
        for (auto term : *terms)
          passedUp.insert({map, pending.emplace_back(term).first});
      else
        blocked.push_back(value);
    }
    // An application that is sure to stay can absorb a later matrix, like any
    // other product.
    if (blocked.size() == blockedBefore)
      applied.insert(application.map->getResult(0));
  }

  /// Returns the least and the greatest magnitude of a matrix's nonzero
  /// entries.
  std::pair<double, double> sizesOf(Value matrix) {
    auto [entry, isNew] = sizes.try_emplace(matrix, INFINITY, 0);
    auto &[least, most] = entry->second;
    scalar::ConstantArray data = *constantArray(matrix);
    for (int64_t k = 0; isNew && k < dag::sizeOf(matrix); ++k)
      if (double size = std::abs(std::bit_cast<double>(data.element(k)))) {
        least = std::min(least, size);
        most = std::max(most, std::isnan(size) ? INFINITY : size);
      }
    return entry->second;
  }

  /// The product of two matrices can overflow or underflow where applying them
  /// one after the other does not.
  bool staysInRange(dag::MapOp map, Value outer) {
    std::optional<ConstantProduct> product = matchConstantProduct(map);
    if (!product)
      return true;
    auto [leastOuter, mostOuter] = sizesOf(outer);
    auto [least, most] = sizesOf(product->matrix.array);
    bool isDouble = dag::dtypeOf(outer) == DType::Float64;
    return least * leastOuter >= (isDouble ? DBL_MIN : FLT_MIN) &&
           most * mostOuter * double(dag::shapeOf(outer)[0]) <=
               (isDouble ? DBL_MAX : FLT_MAX);
  }

  void foldInto(dag::MapOp map, const Transform &transform) {
    std::optional<ConstantProduct> product = matchConstantProduct(map);
    if (!product)
      return;
    Value inner = product->matrix.array;
    int64_t axis = *matrixAxisFor(map, *product, transform.axis);
    Value &folded = products[{inner, axis, transform.matrix, transform.summed}];
    if (!folded) {
      auto builder = OpBuilder::atBlockBegin(map->getBlock());
      MatrixProduct both =
          multiplyWithoutNoise(*constantArray(transform.matrix),
                               transform.summed, *constantArray(inner), axis);
      folded = createConstant(builder, inner.getLoc(), dag::dtypeOf(inner),
                              dag::shapeOf(inner), both.bytes);
      magnitudes[folded] = std::move(both.magnitudes);
    }
    Expr expr = exprOf(map);
    expr.instrs[product->matrix.id].imm = map->getNumOperands();
    map.getInputsMutable().append(folded);
    map.setExprAttr(dag::ExprAttr::get(map.getContext(), expr));
    MapBuilder scalars(dag::shapeOf(map));
    scalars.assignTo(map, scalars.instantiate(map, scalars.indices()));
  }

  std::vector<Application> applications;
  DenseSet<Value> applied;
  llvm::MapVector<Value, Transform> wanted;
  /// Each pair is a map and one of its operands, where the map expects the
  /// matrix to have been applied to that operand.
  DenseSet<std::pair<Operation *, Value>> passedUp;
  llvm::EquivalenceClasses<Value> sets;
  SmallVector<Value> blocked;
  DenseMap<std::tuple<Value, int64_t, Value, int64_t>, Value> products;
  DenseMap<Value, std::pair<double, double>> sizes;
  Magnitudes magnitudes;
};

struct FoldMatricesPass : impl::FoldMatricesBase<FoldMatricesPass> {
  using Base::Base;

  void runOnOperation() override {
    Block &block = *getOperation().getBody();
    Magnitudes magnitudes = MatrixFolder().run(block);
    if (factorize)
      factorizeSums(block, magnitudes, fastMath);
  }
};

} // namespace
} // namespace dagplan::fusion
