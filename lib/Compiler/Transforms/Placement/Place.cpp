// States a rank's placement problem, and writes the solver's checked answer
// into the IR.

#include "dagplan/Compiler/Transforms/Placement/Passes.h"

#include "DescribeTask.h"
#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Solvers/Placement/Solve.h"
#include "dagplan/Verify/CheckPlacement.h"

using namespace mlir;

namespace dagplan::placement {
#define GEN_PASS_DEF_PLACE
#include "dagplan/Compiler/Transforms/Placement/Passes.h.inc"

namespace {

/// Restates a spec for a buffer in layout tiles, which are never split.
Spec overTiles(Spec spec, ArrayRef<int64_t> tile) {
  for (auto [split, extent] : llvm::zip(spec, tile))
    if (split.policy == Policy::BlockCyclic)
      split.block = divideUp(split.blockFor(1, 1), extent);
  spec.resize(spec.size() + tile.size());
  return spec;
}

/// A union-find of the buffers, in which each set gets one placement.
class BufferSets {
public:
  explicit BufferSets(plan::RankOp rank) {
    for (auto buffer : rank.getOps<plan::BufferOpInterface>())
      add(buffer);
    joinStates(rank);
    // A copy is quickest if each page stays on its device.
    for (auto copy : rank.getOps<plan::CopyOp>()) {
      Set &from = setOf(copy.getFrom()), &to = setOf(copy.getTo());
      if (from.tensor.shape == to.tensor.shape && !disagree(from, to))
        join(from, to);
    }
  }

  /// Adds a tensor for each set, and returns each buffer's position among them.
  DenseMap<Value, size_t> listTensors(Problem &problem) {
    DenseMap<Value, size_t> ids;
    for (Value buffer : positions.keys()) {
      Set &set = setOf(buffer);
      if (!set.id) {
        set.id = problem.tensors.size();
        problem.tensors.push_back(set.tensor);
      }
      ids[buffer] = *set.id;
    }
    return ids;
  }

private:
  struct Set {
    size_t parent;
    Tensor tensor;
    /// The node that asked for the tensor's spec, and its buffer's location.
    StringRef asker;
    LocationAttr location;
    std::optional<size_t> id;
  };

  Set &setOf(Value buffer) {
    size_t k = positions.lookup(buffer);
    while (sets[k].parent != k)
      k = sets[k].parent = sets[sets[k].parent].parent;
    return sets[k];
  }

  static bool disagree(const Set &a, const Set &b) {
    return a.tensor.asked && b.tensor.asked && a.tensor.asked != b.tensor.asked;
  }

  static void expectAgreement(const Set &a, const Set &b, StringRef relation) {
    if (disagree(a, b))
      fail(dag::describeNode(a.location), ": placement: mismatch: the nodes '",
           a.asker, "' and '", b.asker, "' ", relation, ", but ask for ",
           printSpec(*a.tensor.asked), " and ", printSpec(*b.tensor.asked));
  }

  /// The root of the union is a set that asks for a spec, if either does.
  static void join(Set &a, Set &b) {
    if (a.tensor.asked)
      b.parent = a.parent;
    else
      a.parent = b.parent;
  }

  void add(plan::BufferOpInterface op) {
    Value buffer = op.getBuffer();
    ArrayRef<int64_t> tile = op.getTile().value_or(ArrayRef<int64_t>());
    positions[buffer] = sets.size();
    Set &set =
        sets.emplace_back(Set{sets.size(),
                              storedTensor(dag::shapeOf(buffer), tile,
                                           itemSize(dag::dtypeOf(buffer))),
                              "", buffer.getLoc()});
    DictionaryAttr asked = op.getAskedAttr();
    op.setAskedAttr(nullptr);
    for (NamedAttribute entry :
         asked ? asked.getValue() : ArrayRef<NamedAttribute>()) {
      Set request = set;
      request.asker = entry.getName();
      request.tensor.asked = overTiles(
          parseSpec(cast<StringAttr>(entry.getValue()).strref()), tile);
      expectAgreement(set, request, "are one array that is updated in place");
      set = request;
    }
  }

  void joinStates(plan::RankOp rank) {
    DenseMap<Attribute, Value> inputs;
    for (auto input : rank.getOps<plan::InputOp>())
      inputs[input.getNameAttr()] = input;
    DenseMap<Attribute, Value> outputs = rank.getOutputs().getBuffersByName();
    for (dag::StateAttr state : rank.getStates()) {
      Value input = inputs.lookup(state.getInput());
      Value output = outputs.at(state.getOutput());
      if (!input || input.getType() != output.getType())
        fail("a state needs an input and an output of one type");
      expectAgreement(
          setOf(input), setOf(output),
          concat("hold the state '", state.getName().strref(), "'"));
      join(setOf(input), setOf(output));
    }
  }

  llvm::MapVector<Value, size_t> positions;
  std::vector<Set> sets;
};

/// Evaluating a spec can exceed a limit. The solver would fail too, but it
/// could not name the node.
void evaluateAsked(const Problem &problem, plan::RankOp rank,
                   const DenseMap<Value, size_t> &ids) {
  DenseSet<size_t> done;
  for (auto op : rank.getOps<plan::BufferOpInterface>()) {
    size_t id = ids.at(op.getBuffer());
    if (!done.insert(id).second)
      continue;
    const Tensor &tensor = problem.tensors[id];
    try {
      if (tensor.asked && tensor.bytes() > 0)
        evaluate(Partition::fromSpec(tensor.shape, problem.grid, *tensor.asked),
                 tensor.itemBytes, problem.pageBytes)
            .allRuns();
    } catch (const Error &error) {
      fail(dag::describeNode(op.getLoc()), ": placement: ", error.what());
    }
  }
}

void place(plan::RankOp rank, Problem problem) {
  countPositions(problem.grid);
  checkPageBytes(problem.pageBytes);
  DenseMap<Value, size_t> ids = BufferSets(rank).listTensors(problem);
  evaluateAsked(problem, rank, ids);
  for (auto group : rank.getOps<plan::GroupOp>())
    problem.tasks.push_back(describeTask(group, problem, ids));

  Solution solution = solve(problem);
  try {
    check(problem, solution);
  } catch (const Error &error) {
    fail("the placer is at fault: ", error.what());
  }

  MLIRContext *context = rank.getContext();
  rank.setDevicesAttr(
      plan::DevicesAttr::get(context, problem.grid, problem.pageBytes));
  for (auto op : rank.getOps<plan::BufferOpInterface>())
    op.setPlacementAttr(plan::PlacementAttr::get(
        context, solution.placements[ids.at(op.getBuffer())]));
  for (auto [group, assignment] :
       llvm::zip_equal(rank.getOps<plan::GroupOp>(), solution.assignments))
    group.setSharesAttr(plan::SharesAttr::get(
        context, plan::toAttrs<plan::ShareAttr>(context, assignment.shares),
        assignment.remoteBytes));
}

struct PlacePass : impl::PlaceBase<PlacePass> {
  using Base::Base;

  void runOnOperation() override {
    try {
      place(getOperation(), {{devices.begin(), devices.end()}, pageBytes});
    } catch (const Error &error) {
      // The message names its nodes, so it needs no location.
      emitError(UnknownLoc::get(&getContext()), error.what());
      signalPassFailure();
    }
  }
};

} // namespace
} // namespace dagplan::placement
