// Simplifies expressions, evaluates constants and merges equal nodes. It is one
// walk in topological order, because rewriting to a fixed point would not take
// linear time.

#include "Maps/NodeRewrites.h"
#include "Maps/ShiftTables.h"
#include "Maps/ZeroSigns.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Dialect/Dag/Elements.h"
#include "dagplan/Dialect/Dag/NodeShares.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_SIMPLIFY
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// A node with its hash, so that neither a lookup nor the growth of a table has
/// to read the op.
using HashedNode = std::pair<Operation *, unsigned>;

HashedNode hashed(Operation *op) {
  return {op, llvm::hash_combine(op->getName(), op->hashProperties(),
                                 op->getResult(0).getType(),
                                 llvm::hash_combine_range(op->getOperands()))};
}

/// Nodes are equal if they compute the same, whether or not they are marked.
struct EqualNodes : llvm::DenseMapInfo<HashedNode> {
  static unsigned getHashValue(HashedNode node) { return node.second; }
  static bool isEqual(HashedNode first, HashedNode second) {
    if (first == second)
      return true;
    for (HashedNode node : {first, second})
      if (node == getEmptyKey() || node == getTombstoneKey())
        return false;
    return first.second == second.second && isEqual(first.first, second.first);
  }
  static bool isEqual(Operation *a, Operation *b) {
    return a->getName() == b->getName() &&
           a->getResult(0).getType() == b->getResult(0).getType() &&
           llvm::equal(a->getOperands(), b->getOperands()) &&
           a->getName().compareOpProperties(a->getPropertiesStorage(),
                                            b->getPropertiesStorage());
  }
};

class RankSimplifier {
public:
  explicit RankSimplifier(SimplifyOptions options) : options(options) {}

  LogicalResult run(Block &block) {
    eraseDeadNodes(block);
    if (!options.fastMath)
      freeOfZeroSigns = findMapsFreeOfZeroSigns(block);
    for (auto constant : block.getOps<dag::ConstantOp>())
      foldBudget += 8 * std::ssize(constant.getData().getBytes());
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (auto check = dyn_cast<dag::CheckOp>(op)) {
        if (failed(resolveCheck(check)))
          return failure();
      } else if (auto update = dyn_cast<dag::UpdateOp>(op);
                 update && failed(checkStart(update))) {
        return failure();
      } else if (auto send = dyn_cast<dag::SendOp>(op)) {
        bypassSend(send);
      } else if (isMemoryEffectFree(&op)) {
        simplifyNode(&op);
      }
    }
    for (auto &[op, shares] : merged) {
      shares.add(op->getLoc(), 1);
      op->setLoc(shares.attachTo(op->getLoc()));
    }
    eraseDeadNodes(block);
    return success();
  }

private:
  void simplifyNode(Operation *op) {
    Value simpler = isa<dag::MapOp>(op) ? simplifyMap(cast<dag::MapOp>(op))
                                        : simplifyOther(op);
    if (simpler) {
      ranges.erase(op->getResult(0));
      replaceNode(op, simpler);
      op = simpler.getDefiningOp();
      if (!isa<dag::ConstantOp>(op))
        return;
    }
    if (Operation *known = nodes.insert(hashed(op)).first->first; known != op) {
      ranges.erase(op->getResult(0));
      if (isa<dag::MapOp>(op))
        merged[known].add(op->getLoc(), 1);
      replaceNode(op, known->getResult(0));
    }
  }

  static Value simplifyOther(Operation *op) {
    OpBuilder builder(op);
    Value result = op->getResult(0);
    auto asConstant = [&](StringRef bytes) {
      return createConstant(builder, op->getLoc(), dag::dtypeOf(result),
                            dag::shapeOf(result), bytes);
    };
    if (auto size = dyn_cast<dag::SizeOp>(op)) {
      auto bytes = std::bit_cast<std::array<char, 8>>(size.getValue());
      return asConstant({bytes.data(), bytes.size()});
    }
    if (auto reshape = dyn_cast<dag::ReshapeOp>(op))
      if (auto array = constantArray(reshape.getInput());
          array && !reshape.getFortran() &&
          array->dtype == dag::dtypeOf(result))
        return asConstant(array->bytes);
    SmallVector<OpFoldResult, 1> folded;
    if (failed(op->fold(folded)) || folded.empty())
      return nullptr;
    return dyn_cast<Value>(folded.front());
  }

  /// Whether the map's simplest form follows from its expression, its type
  /// and `dropsZeros` alone.
  static bool hasOpaqueInputs(dag::MapOp map) {
    OperandRange inputs = map.getInputs();
    if (inputs.empty() || inputs.size() > 2 ||
        (inputs.size() == 2 && inputs[0] == inputs[1]) ||
        !isInexact(dag::dtypeOf(map)))
      return false;
    return llvm::all_of(inputs, [&](Value input) {
      auto producer = input.getDefiningOp<dag::MapOp>();
      return input.getType() == map.getType() && producer &&
             exprOf(producer).root().op != Opcode::Const;
    });
  }

  bool dropsZeros(dag::MapOp map) const {
    return options.fastMath || freeOfZeroSigns.contains(map);
  }

  /// Simplifies through a cache, since solvers repeat a few hundred small
  /// expressions many thousand times.
  bool simplifyExprOnce(dag::MapOp map) {
    if (!hasOpaqueInputs(map))
      return simplifyExpr(map);
    SmallVector<Value, 2> inputs(map.getInputs());
    Simplified &known =
        simplified[{map.getExpr(), map.getType(), dropsZeros(map)}];
    if (known.expr) {
      map.setExprAttr(known.expr);
      auto kept = llvm::map_to_vector<2>(known.inputs,
                                         [&](int k) { return inputs[k]; });
      if (kept != inputs)
        map->setOperands(kept);
    } else if (simplifyExpr(map)) {
      known.expr = map.getExpr();
      for (Value input : map.getInputs())
        known.inputs.push_back(input != inputs[0]);
    }
    return known.expr != nullptr;
  }

  /// Returns false and changes nothing if a read may be out of range, because
  /// such a read must stay until a check has been made for it.
  bool simplifyExpr(dag::MapOp map) {
    MapBuilder scalars(dag::shapeOf(map));
    bool isSafe = true;
    InstrId result = scalars.instantiate(
        map, scalars.indices(), [&](Value array, ArrayRef<InstrId> indices) {
          isSafe &= scalars.isInBounds(indices, dag::shapeOf(array));
          return readKnown(scalars, array, indices);
        });
    if (!isSafe && dag::sizeOf(map) != 0)
      return false;
    result = dag::sizeOf(map) == 0
                 ? scalars.integer(0, dag::dtypeOf(map))
                 : rewriteNode(scalars, exprOf(map), result, dropsZeros(map),
                               options.hasFma);
    scalars.assignTo(map, result);
    if (isInteger(dag::dtypeOf(map)))
      ranges[map] = scalars.rangeOf(result);
    return true;
  }

  Value simplifyMap(dag::MapOp map) {
    if (!simplifyExprOnce(map))
      return nullptr;
    const Instr &root = exprOf(map).root();
    if (root.op == Opcode::Operand &&
        map.getInputs()[root.imm].getType() == map.getType())
      return map.getInputs()[root.imm];
    // A constant must have the bits that a kernel computes from equal values.
    if (!options.hasFma &&
        llvm::any_of(exprOf(map).instrs, scalar::dependsOnFma))
      return nullptr;
    if (root.op != Opcode::Const || dag::sizeOf(map) <= 1)
      if (Value constant = foldBudget > 0 || dag::sizeOf(map) <= 1
                               ? foldToConstant(map)
                               : nullptr) {
        foldBudget -= std::ssize(constantArray(constant)->bytes);
        return constant;
      }
    return nullptr;
  }

  /// Returns an element of `array`, using what is known about its values.
  InstrId readKnown(MapBuilder &scalars, Value array,
                    ArrayRef<InstrId> indices) {
    if (auto map = array.getDefiningOp<dag::MapOp>();
        map && exprOf(map).root().op == Opcode::Const)
      return scalars.make(exprOf(map).root());
    std::optional<scalar::ConstantArray> constant = constantArray(array);
    if (constant && dag::sizeOf(array) == 1)
      return scalars.make(dag::elementAt(constant->dtype, constant->bytes, 0));
    if (std::optional<ShiftTable> table = asShiftTable(array))
      return scalars.cast(
          table->entryAt(scalars, scalars.flatten(indices, constant->shape)),
          constant->dtype);
    return scalars.read(array, indices, rangeOf(array));
  }

  std::optional<ShiftTable> asShiftTable(Value array) {
    auto constant = array.getDefiningOp<dag::ConstantOp>();
    if (!constant || !isInteger(dag::dtypeOf(array)))
      return std::nullopt;
    auto [entry, isNew] =
        shiftTables.try_emplace({constant.getData(), array.getType()});
    if (isNew)
      entry->second = matchShiftTable(*constantArray(array));
    return entry->second;
  }

  scalar::Range rangeOf(Value array) {
    std::optional<scalar::ConstantArray> constant = constantArray(array);
    if (!constant || isInexact(constant->dtype) || constant->bytes.empty())
      return ranges.lookup(array);
    auto [entry, isNew] = ranges.try_emplace(array);
    if (isNew) {
      scalar::Range range{INT64_MAX, INT64_MIN};
      for (int64_t k = 0, size = dag::sizeOf(array); k < size; ++k) {
        int64_t value = constant->element(k);
        range = {std::min(range.lo, value), std::max(range.hi, value)};
      }
      if (range.lo >= 0 || isSigned(constant->dtype))
        entry->second = range;
    }
    return entry->second;
  }

  static LogicalResult resolveCheck(dag::CheckOp check) {
    Value flags = check.getFailed();
    std::optional<std::string> bytes;
    if (auto constant = constantArray(flags))
      bytes = constant->bytes;
    else if (auto map = flags.getDefiningOp<dag::MapOp>())
      bytes = exprOf(map).root().op == Opcode::Const
                  ? std::string(1, exprOf(map).root().imm ? 1 : 0)
                  : evaluateConstants(exprOf(map), dag::shapeOf(map),
                                      map.getInputs());
    if (!bytes)
      return success();
    if (bytes->find('\1') != std::string::npos)
      return emitError(check.getLoc(), check.getMessage());
    check.erase();
    return success();
  }

  static LogicalResult checkStart(dag::UpdateOp update) {
    std::optional<scalar::ConstantArray> constant =
        constantArray(update.getStart());
    int64_t start = constant ? constant->element(0) : 0;
    int64_t rows = dag::shapeOf(update.getRows())[update.getAxis()];
    int64_t extent = dag::shapeOf(update)[update.getAxis()];
    if (start >= 0 && start <= extent - rows)
      return success();
    return emitError(update.getLoc())
           << rows << " rows from " << start << " on are out of range for axis "
           << update.getAxis() << ", whose extent is " << extent;
  }

  /// A send's value is its second operand, which need not wait for it.
  static void bypassSend(dag::SendOp send) {
    if (!send.getPassed())
      return;
    OpBuilder builder(send);
    OperationState state(send.getLoc(), send->getName(), send.getData(), {},
                         send->getAttrs());
    builder.create(state);
    replaceNode(send, send.getPassed());
  }

  SimplifyOptions options;
  DenseSet<Operation *> freeOfZeroSigns;
  llvm::DenseSet<HashedNode, EqualNodes> nodes;
  /// The nodes that were merged into each map. They share its work equally.
  DenseMap<Operation *, dag::NodeShares> merged;
  /// The bytes of constants that may still be created. There is a limit because
  /// the MLIR context keeps every constant, even one that is folded further.
  int64_t foldBudget = 64 << 20;
  struct Simplified {
    dag::ExprAttr expr;
    /// The positions of the inputs that it reads.
    SmallVector<int, 2> inputs;
  };
  DenseMap<std::tuple<Attribute, Type, unsigned>, Simplified> simplified;
  DenseMap<std::pair<Attribute, Type>, std::optional<ShiftTable>> shiftTables;
  /// The known ranges of integer arrays. A node must be removed from here
  /// before it is erased.
  DenseMap<Value, scalar::Range> ranges;
};

struct SimplifyPass : impl::SimplifyBase<SimplifyPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(
            RankSimplifier({fastMath, hasFma}).run(*getOperation().getBody())))
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan::fusion
