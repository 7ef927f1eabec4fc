// Finds which inputs can influence a state, directly or through messages. A
// checkpoint is valid only for the same values of those inputs.

#include "TraceStates.h"

#include "dagplan/Compiler/Analysis/Messages.h"
#include "dagplan/Format/Transfer.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;

namespace dagplan::checkpoint {
namespace {

std::string messageName(uint64_t source, uint64_t dest, Attribute tag) {
  return concat(source, " to ", dest, ", tag ",
                format::describeTag(toTag(tag)));
}

/// Visits the ops from last to first, and contracts them to a few vertices. An
/// op gets the vertex that all of its users have, or else a join of their
/// vertices. If one user leads to a state, the others do not matter.
class DependenceTracer {
public:
  explicit DependenceTracer(uint64_t rank) : rank(rank) {}

  void markState(Operation *op, const std::string &state) {
    Operation *named = op;
    if (auto result = dyn_cast<dag::ResultOp>(op))
      named = result.getCall().getDefiningOp();
    targets.try_emplace(op, Target{add("state", state, named), op});
  }

  void visit(Operation *op, bool isStateInput) {
    if (auto send = dyn_cast<dag::SendOp>(op))
      sends[op] =
          add("send", messageName(rank, send.getDest(), send.getTag()), op);
    std::optional<Target> target = findTarget(op);
    if (!target)
      return;
    targets[op] = *target;
    if (auto recv = dyn_cast<dag::RecvOp>(op))
      add("receive", messageName(recv.getSource(), rank, recv.getTag()), op,
          {target->vertex});
    auto input = dyn_cast<dag::InputOp>(op);
    if (input && !isStateInput && mayBeOutputOnly(input))
      add("input", input.getName().str(), target->reader, {target->vertex});
  }

  std::vector<format::Dependence> take() { return std::move(vertices); }

private:
  struct Target {
    int64_t vertex;
    /// The user through which the op reaches that vertex.
    Operation *reader;
  };

  int64_t add(StringRef kind, std::string name, Operation *op,
              std::vector<int64_t> feeds = {}) {
    vertices.push_back({kind.str(), std::move(name),
                        dag::nodeId(op->getLoc()).str(), std::move(feeds)});
    return std::ssize(vertices) - 1;
  }

  std::optional<Target> findTarget(Operation *op) {
    if (auto marked = targets.find(op); marked != targets.end())
      return marked->second;
    SmallVector<Target, 4> found;
    for (OpOperand &use : op->getUses()) {
      Operation *user = use.getOwner();
      if (isa<dag::SendOp>(user) && use.getOperandNumber() == 0)
        found.push_back({sends.at(user), user});
      else if (auto known = targets.find(user); known != targets.end())
        found.push_back({known->second.vertex, user});
    }
    if (found.empty())
      return std::nullopt;
    // Sort, because the order of uses depends on how the IR was made. The
    // states' vertices were added first, so they come to the front.
    llvm::sort(found, [](const Target &a, const Target &b) {
      return a.vertex != b.vertex ? a.vertex < b.vertex
                                  : a.reader->isBeforeInBlock(b.reader);
    });
    Target first = found.front();
    if (first.vertex == found.back().vertex ||
        vertices[first.vertex].kind == "state")
      return first;
    std::vector<int64_t> feeds;
    for (const Target &target : found)
      if (feeds.empty() || feeds.back() != target.vertex)
        feeds.push_back(target.vertex);
    return Target{add("join", "", op, std::move(feeds)), first.reader};
  }

  uint64_t rank;
  std::vector<format::Dependence> vertices;
  DenseMap<Operation *, Target> targets;
  DenseMap<Operation *, int64_t> sends;
};

} // namespace

std::vector<format::Dependence>
traceDependences(dag::RankOp rank, ArrayRef<format::StateLayout> states,
                 ArrayRef<StateEnds> ends, const KernelCalls &calls) {
  DependenceTracer tracer(rank.getRank());
  DenseSet<Operation *> stateInputs;
  for (auto [state, own] : llvm::zip_equal(states, ends)) {
    stateInputs.insert(own.input.getDefiningOp());
    tracer.markState(own.output.getDefiningOp(), state.name);
  }
  // A kernel may pass any argument to any state that it is given.
  for (const auto &[call, bindings] : calls)
    for (const format::StateBinding &binding : bindings)
      if (!binding.reshaped)
        tracer.markState(call, binding.state);
  for (Operation &op : llvm::reverse(rank.getBody()->without_terminator()))
    tracer.visit(&op, isa<dag::InputOp>(op) && stateInputs.contains(&op));
  return tracer.take();
}

void pruneDependences(std::vector<format::Dependence> &vertices,
                      bool fromReceives) {
  std::vector<bool> isFed(vertices.size());
  for (size_t k = vertices.size(); k-- > 0;) {
    if (vertices[k].kind == "input" ||
        (fromReceives && vertices[k].kind == "receive"))
      isFed[k] = true;
    if (isFed[k])
      for (int64_t fed : vertices[k].feeds) {
        assert(size_t(fed) < k && "a vertex feeds only earlier ones");
        isFed[fed] = true;
      }
  }
  std::vector<format::Dependence> kept;
  std::vector<int64_t> positions(vertices.size());
  for (size_t k = 0; k < vertices.size(); ++k) {
    if (!isFed[k])
      continue;
    positions[k] = std::ssize(kept);
    for (int64_t &fed : kept.emplace_back(std::move(vertices[k])).feeds)
      fed = positions[fed];
  }
  vertices = std::move(kept);
}

} // namespace dagplan::checkpoint
