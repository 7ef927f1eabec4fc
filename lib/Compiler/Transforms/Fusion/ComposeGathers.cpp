// Moves gathers with constant indices up through other gathers, elementwise
// maps and maps that work row by row, so that the arrays in between need not be
// stored.

#include "Gathers/Views.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Dialect/Dag/NodeShares.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_COMPOSEGATHERS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// With more views of one gather, composing could multiply the tables at every
/// step of a chain.
constexpr size_t maxViewsPerGather = 8;

/// Whether the map is `x + 0`, which solvers write after each gather by
/// starting their sums from zero.
bool onlyAddsZero(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  const Instr &root = expr.root();
  return root.op == Opcode::Add && expr[root.args[0]].op == Opcode::Operand &&
         scalar::realConstant(expr[root.args[1]]) == 0 &&
         map.getInputs()[0].getType() == map.getType();
}

/// Returns the operands that a map reads in its own row, if it is the same for
/// each row in all else, as a sum over the nodes of each face is.
std::optional<SmallVector<Value, 4>> findRowOperands(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  if (dag::shapeOf(map).empty() || dag::shapeOf(map)[0] < 2 ||
      wideJoinAxis(map))
    return std::nullopt;
  for (const Instr &instr : expr.instrs)
    for (InstrId arg :
         ArrayRef(instr.args)
             .drop_front(instr.op == Opcode::At && !instr.args.empty()))
      if (expr[arg].op == Opcode::Index && expr[arg].imm == 0)
        return std::nullopt;
  SmallVector<Value, 4> byRows, shared;
  for (const Read &read : Reads(map).all) {
    if (read.followsRows(0) == 0)
      byRows.push_back(read.array);
    else if (read.loops() & dag::axisBit(0))
      return std::nullopt;
    else
      shared.push_back(read.array);
  }
  if (byRows.empty() || llvm::any_of(shared, [&](Value array) {
        return llvm::is_contained(byRows, array);
      }))
    return std::nullopt;
  return byRows;
}

/// A backward walk records the views in which each value is read, where a null
/// view stands for the value as it is. A forward walk then creates the values
/// for those views.
class GatherComposer {
public:
  explicit GatherComposer(Block &block) : block(block), views(block) {}

  void run() {
    for (auto map : block.getOps<dag::MapOp>())
      noteIfGathered(map);
    for (Operation &op : llvm::reverse(block))
      passRequestsUp(&op);
    for (Operation &op : llvm::make_early_inc_range(block))
      if (op.getNumResults() == 1)
        supply(op.getResult(0));
    for (auto [old, gather] : replacements)
      old.replaceAllUsesWith(gather);
    eraseDeadNodes(block);
  }

private:
  using Request = std::pair<Value, const View *>;
  struct Node {
    SmallVector<const View *, 1> requests;
    /// A gather that is composed has these: its source, and its own view of
    /// that.
    Value source;
    const View *own = nullptr;
    /// Whether the node is an elementwise map that is computed in each
    /// requested view.
    bool isMoved = false;
    bool isReadAsItIs = false;
    /// A map that is moved row by row has the number of axes of its one view
    /// that choose the rows.
    std::optional<size_t> rowAxes;
  };

  void noteIfGathered(dag::MapOp map) {
    auto isGathered = [&](Value array) {
      return gathered.contains(array) || array.getDefiningOp<dag::ConstantOp>();
    };
    if (std::optional<Views::Gather> gather = views.matchGather(map);
        gather && gather->breaksRows) {
      gathered.insert(map);
    } else if (llvm::any_of(map.getInputs(), [&](Value array) {
                 return gathered.contains(array);
               })) {
      std::optional<SmallVector<Value, 4>> operands = findRowOperands(map);
      if (operands && llvm::all_of(*operands, isGathered))
        gathered.insert(map);
    }
  }

  void request(Value value, const View *view) {
    Node &node = nodes[value];
    if (view ? requested.insert({value, view}).second
             : !std::exchange(node.isReadAsItIs, true))
      node.requests.push_back(view);
  }

  /// Makes the gathers that asked for `from` ask for `to` as well, and returns
  /// all that do. Only the costliest are passed on, so that a chain of gathers
  /// takes linear time.
  dag::NodeShares &passAskersUp(Request from, Request to) {
    dag::NodeShares &all = askers[to];
    if (auto found = askers.find(from); found != askers.end()) {
      found->second.keepCostliest();
      all.add(found->second, 1);
    }
    return all;
  }

  const View *through(const View *view, const Node &gather) {
    return view ? views.compose(view, gather.own) : gather.own;
  }

  void passRequestsUp(Operation *op) {
    auto map = dyn_cast<dag::MapOp>(op);
    if (map && isMaterialized(map))
      request(map, nullptr);
    if (!map || dag::placementMark.of(map) ||
        (!composeGather(map) && !moveMap(map) && !moveRows(map)))
      for (Value operand : op->getOperands())
        request(operand, nullptr);
  }

  bool composeGather(dag::MapOp map) {
    std::optional<Views::Gather> gather = views.matchGather(map);
    if (!gather)
      return false;
    Node node = nodes.lookup(map);
    if (node.requests.size() > maxViewsPerGather || !views.isWithinBudget() ||
        (!gather->breaksRows && node.isReadAsItIs && node.requests.size() == 1))
      return false;
    node.source = gather->source;
    node.own = views.viewOf(map);
    if (!node.own)
      return false;
    for (const View *view : node.requests) {
      const View *composed = through(view, node);
      request(node.source, composed);
      passAskersUp({map, view}, {node.source, composed}).add(map.getLoc(), 1);
    }
    nodes[map] = node;
    return true;
  }

  /// A view may be a little larger than its map, as a mesh's faces outnumber
  /// its interior faces, since the extra work costs less than a store.
  static bool isSmall(const View *view, dag::MapOp map) {
    return 3 * view->size() <= 4 * dag::sizeOf(map);
  }

  /// Moves the requested views above an elementwise map. Adding zero is cheap
  /// enough for any number of views of any size.
  bool moveMap(dag::MapOp map) {
    Node &node = nodes[map];
    const View *view = node.requests.size() == 1 ? node.requests[0] : nullptr;
    bool isWorthOneView = view && isElementwise(map) && isSmall(view, map);
    if (!isWorthOneView && (!onlyAddsZero(map) || isMaterialized(map)))
      return false;
    node.isMoved = true;
    // The list is copied, since a new request can move the node within its
    // table.
    for (const View *each : SmallVector(node.requests))
      for (Value operand : map.getInputs()) {
        const View *own = narrowed(each, operand);
        request(operand, own);
        if (own)
          passAskersUp({map, each}, {operand, own});
      }
    return true;
  }

  /// Moves a view of whole rows above a map that works row by row. Its operands
  /// can be wider than it is, so they must be made of gathers already.
  bool moveRows(dag::MapOp map) {
    Node &node = nodes[map];
    const View *view = node.requests.size() == 1 ? node.requests[0] : nullptr;
    if (!view || !isSmall(view, map) || !gathered.contains(map) ||
        !views.isWithinBudget())
      return false;
    std::optional<SmallVector<Value, 4>> operands = findRowOperands(map);
    std::optional<size_t> rowAxes = views.countRowAxes(view, dag::shapeOf(map));
    if (!operands || !rowAxes || llvm::any_of(*operands, [&](Value array) {
          return *rowAxes + dag::shapeOf(array).size() > dag::maxRowRank;
        }))
      return false;
    node.rowAxes = rowAxes;
    for (Value operand : map.getInputs()) {
      const View *own =
          llvm::is_contained(*operands, operand)
              ? views.withSameRows(view, *rowAxes, dag::shapeOf(operand))
              : nullptr;
      request(operand, own);
      if (own)
        passAskersUp({map, view}, {operand, own});
    }
    return true;
  }

  const View *narrowed(const View *view, Value operand) {
    return view ? views.narrow(view, dag::shapeOf(operand)) : nullptr;
  }

  Value supplied(Value value, const View *view) const {
    return view ? supplies.at({value, view})
                : supplies.lookup_or({value, view}, value);
  }

  void supply(Value value) {
    auto found = nodes.find(value);
    if (found == nodes.end())
      return;
    const Node &node = found->second;
    Operation *op = value.getDefiningOp();
    OpBuilder builder(op->getContext());
    builder.setInsertionPointAfter(op);
    for (const View *view : node.requests) {
      Value result = value;
      if (node.own)
        result = supplied(node.source, through(view, node));
      else if (node.rowAxes)
        result = movedRows(builder, cast<dag::MapOp>(op), view, *node.rowAxes);
      else if (node.isMoved && view)
        result = moved(builder, cast<dag::MapOp>(op), view);
      else if (view)
        result = views.createGather(
            builder, askers[{value, view}].attachTo(op->getLoc()), value, view);
      if (!view && result == value)
        continue;
      supplies[{value, view}] = result;
      if (view)
        continue;
      replacements.emplace_back(value, result);
      if (ArrayAttr reasons = dag::materializedMark.of(op))
        dag::materializedMark.set(result.getDefiningOp(), reasons);
    }
  }

  Value moved(OpBuilder &builder, dag::MapOp map, const View *view) {
    SmallVector<Value> inputs;
    for (Value input : map.getInputs())
      inputs.push_back(supplied(input, narrowed(view, input)));
    return dag::MapOp::create(builder, map.getLoc(),
                              map.getType().clone(view->shape), inputs,
                              map.getExpr());
  }

  Value movedRows(OpBuilder &builder, dag::MapOp map, const View *view,
                  size_t rowAxes) {
    SmallVector<Value, 4> operands = *findRowOperands(map);
    MapBuilder scalars(view->shape);
    Indices all = scalars.indices();
    auto read = [&](Value array, ArrayRef<InstrId> at) {
      if (!llvm::is_contained(operands, array))
        return scalars.read(supplied(array, nullptr), at);
      Indices indices(ArrayRef(all).take_front(rowAxes));
      llvm::append_range(indices, at.drop_front());
      return scalars.read(
          supplied(array,
                   views.withSameRows(view, rowAxes, dag::shapeOf(array))),
          indices);
    };
    // Only `read` sees the first of these indices, and it ignores that one.
    ArrayRef<InstrId> own = ArrayRef(all).take_back(dag::shapeOf(map).size());
    return scalars.create(builder, map.getLoc(),
                          scalars.instantiate(map, own, read));
  }

  Block &block;
  Views views;
  DenseMap<Value, Node> nodes;
  /// The gathers, and the maps whose rows come from rows of those alone.
  DenseSet<Value> gathered;
  /// Most values are only read as they are, and appear in neither of the next
  /// two tables.
  DenseSet<Request> requested;
  DenseMap<Request, Value> supplies;
  /// The gathers of the graph for which each view of a value is made.
  DenseMap<Request, dag::NodeShares> askers;
  SmallVector<std::pair<Value, Value>> replacements;
};

struct ComposeGathersPass : impl::ComposeGathersBase<ComposeGathersPass> {
  void runOnOperation() override {
    Block &block = *getOperation().getBody();
    eraseDeadNodes(block);
    GatherComposer(block).run();
  }
};

} // namespace
} // namespace dagplan::fusion
