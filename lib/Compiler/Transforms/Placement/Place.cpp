#include "dagplan/Compiler/Transforms/Placement/Passes.h"

#include "Accesses.h"
#include "dagplan/Dialect/Plan/Placement.h"
#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Solvers/Placement/Solve.h"
#include "dagplan/Verify/CheckPlacement.h"

using namespace mlir;

namespace dagplan::placement {
#define GEN_PASS_DEF_PLACE
#include "dagplan/Compiler/Transforms/Placement/Passes.h.inc"

namespace {

ArrayRef<int64_t> tileOf(Value buffer) {
  auto arena = buffer.getDefiningOp<plan::ArenaOp>();
  return arena ? arena.getTile().value_or(ArrayRef<int64_t>())
               : ArrayRef<int64_t>();
}

/// A tiled buffer is dealt out in whole tiles.
Spec overTiles(Spec spec, ArrayRef<int64_t> tile) {
  for (auto [split, extent] : llvm::zip(spec, tile))
    if (split.policy == Policy::BlockCyclic)
      split.block = divideUp(split.blockFor(1, 1), extent);
  spec.resize(spec.size() + tile.size());
  return spec;
}

/// Sorts the buffers into sets that get one placement.
class BufferSets {
public:
  explicit BufferSets(plan::RankOp rank) {
    for (Operation &op : *rank.getBody())
      if (op.getNumResults() == 1 && plan::isBufferType(op.getResultTypes()[0]))
        add(op.getResult(0));
    joinStates(rank);
    // A copy within one device is the quickest.
    for (auto copy : rank.getOps<plan::CopyOp>()) {
      Set &from = setOf(copy.getFrom()), &to = setOf(copy.getTo());
      if (from.tensor.shape == to.tensor.shape && !disagree(from, to))
        join(from, to);
    }
  }

  /// Gives the position of each buffer's tensor.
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

  static void expectAgreement(const Set &a, const Set &b, StringRef bond) {
    if (disagree(a, b))
      fail(dag::describeNode(a.location), ": placement: mismatch: the nodes '",
           a.asker, "' and '", b.asker, "' ", bond, ", but ask for ",
           printSpec(*a.tensor.asked), " and ", printSpec(*b.tensor.asked));
  }

  static void join(Set &a, Set &b) {
    if (a.tensor.asked)
      b.parent = a.parent;
    else
      a.parent = b.parent;
  }

  void add(Value buffer) {
    positions[buffer] = sets.size();
    Set &set =
        sets.emplace_back(Set{sets.size(),
                              storedTensor(dag::shapeOf(buffer), tileOf(buffer),
                                           itemSize(dag::dtypeOf(buffer))),
                              "", buffer.getLoc()});
    auto asked = dyn_cast_if_present<DictionaryAttr>(
        buffer.getDefiningOp()->removeDiscardableAttr(plan::askedAttrName));
    for (NamedAttribute entry :
         asked ? asked.getValue() : ArrayRef<NamedAttribute>()) {
      auto text = dyn_cast<StringAttr>(entry.getValue());
      Set request = set;
      request.asker = entry.getName();
      request.tensor.asked =
          overTiles(parseSpec(text ? text.strref() : ""), tileOf(buffer));
      expectAgreement(set, request, "are one array that is updated in place");
      set = request;
    }
  }

  void joinStates(plan::RankOp rank) {
    DenseMap<Attribute, Value> inputs, outputs;
    for (auto input : rank.getOps<plan::InputOp>())
      inputs[input.getNameAttr()] = input;
    auto end = cast<plan::OutputsOp>(rank.getBody()->back());
    for (auto [name, buffer] :
         llvm::zip_equal(end.getNames(), end.getBuffers()))
      outputs[name] = buffer;
    for (dag::StateAttr state : rank.getStates()) {
      Value input = inputs.lookup(state.getInput());
      Value output = outputs.lookup(state.getOutput());
      if (!input || !output || input.getType() != output.getType())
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

void setShares(plan::GroupOp group, const Solution::Assignment &assignment) {
  MLIRContext *context = group.getContext();
  SmallVector<plan::ShareAttr> shares;
  for (auto [first, end, device, firstRow, endRow] : assignment.shares)
    shares.push_back(
        plan::ShareAttr::get(context, first, end, device, firstRow, endRow));
  group->setDiscardableAttr(
      plan::sharesAttrName,
      plan::SharesAttr::get(context, shares, assignment.remoteBytes));
}

/// An evaluation can pass a limit, and only here is the node known.
void evaluateAsked(const Problem &problem, plan::RankOp rank,
                   const DenseMap<Value, size_t> &ids) {
  DenseSet<size_t> done;
  for (Operation &op : *rank.getBody()) {
    auto id = op.getNumResults() == 1 ? ids.find(op.getResult(0)) : ids.end();
    if (id == ids.end() || !done.insert(id->second).second)
      continue;
    const Tensor &tensor = problem.tensors[id->second];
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

  rank->setDiscardableAttr(plan::devicesAttrName,
                           plan::DevicesAttr::get(rank.getContext(),
                                                  problem.grid,
                                                  problem.pageBytes));
  for (auto [buffer, id] : ids)
    plan::setPlacement(buffer, solution.placements[id]);
  for (auto [group, assignment] :
       llvm::zip_equal(rank.getOps<plan::GroupOp>(), solution.assignments))
    setShares(group, assignment);
}

struct PlacePass : impl::PlaceBase<PlacePass> {
  using Base::Base;

  void runOnOperation() override {
    try {
      place(getOperation(), {{devices.begin(), devices.end()}, pageBytes});
    } catch (const Error &error) {
      // The text names the nodes itself.
      emitError(UnknownLoc::get(&getContext()), error.what());
      signalPassFailure();
    }
  }
};

} // namespace
} // namespace dagplan::placement
