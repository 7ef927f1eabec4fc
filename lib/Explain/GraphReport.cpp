// Plans a graph into a temporary folder, and adds to the plan's report what
// became of each node.

#include "dagplan/Explain/GraphReport.h"

#include "dagplan/Compiler/Pipeline/LoadedModule.h"
#include "dagplan/Compiler/Pipeline/Planner.h"
#include "dagplan/Compiler/Pipeline/StorageTrace.h"
#include "dagplan/Compiler/Transforms/Fusion/Tracing.h"
#include "dagplan/Dialect/Plan/LocationNotes.h"
#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Support/StagedOutput.h"

using namespace mlir;

namespace dagplan::report {
namespace {

std::string textOf(StringAttr text) { return text ? text.str() : ""; }

/// Collects the nodes of one rank before planning, and their fate after it.
class RankTrace {
public:
  /// The nodes of a function are added once, however often it is called.
  void addNodes(Block &body) {
    DenseMap<Operation *, int64_t> positionsOfOps;
    for (Operation &op : body.without_terminator()) {
      plan::Source source = plan::sourceOf(op.getLoc());
      StringAttr label = dag::labelMark.of(&op);
      positions[source.id] = positionsOfOps[&op] = std::ssize(nodes);
      Node &node = nodes.emplace_back(
          Node{{textOf(source.id), textOf(label), textOf(source.line)},
               op.getName().stripDialect().str()});
      int64_t &size = sizes.emplace_back(1);
      if (op.getNumResults() == 1 && dag::isArrayType(op.getResultTypes()[0])) {
        node.type = dag::describeType(op.getResultTypes()[0]);
        size = std::max<int64_t>(dag::sizeOf(op.getResult(0)), 1);
      }
      for (mlir::Value operand : op.getOperands())
        if (int64_t position = positionsOfOps.at(operand.getDefiningOp());
            !llvm::is_contained(ArrayRef(node.operands).take_back(8), position))
          node.operands.push_back(position);
    }
  }

  /// Finds the groups that compute each node, and how often they do. If a node
  /// has become several ops, the one that is computed most often counts.
  void countWork(plan::RankOp rank) {
    DenseMap<std::pair<int64_t, Attribute>, double> elements;
    std::vector<bool> isReduction(nodes.size());
    int64_t ordinal = 0;
    for (auto group : rank.getOps<plan::GroupOp>()) {
      for (auto launch : group.getOps<plan::LaunchOp>()) {
        ArrayAttr entries = launch.getComputesAttr();
        for (Attribute entry :
             entries ? entries.getValue() : ArrayRef<Attribute>()) {
          auto work = cast<plan::WorkAttr>(entry);
          auto found = positions.find(work.getNode());
          if (found == positions.end())
            continue;
          int64_t k = found->second;
          double count = work.getElements().getValueAsDouble();
          double &sum = elements[{k, work.getOp()}] += count;
          isReduction[k] = isReduction[k] || count == 0;
          nodes[k].times =
              isReduction[k] ? 1
                             : std::max(nodes[k].times, sum / double(sizes[k]));
          if (nodes[k].groups.empty() || nodes[k].groups.back() != ordinal)
            nodes[k].groups.push_back(ordinal);
        }
      }
      ++ordinal;
    }
  }

  void moveInto(Rank &rank,
                const std::map<std::string, StorageChoice> &choices) {
    std::vector<int64_t> actions;
    for (int64_t action = 0; action < std::ssize(rank.actions); ++action)
      if (rank.group(action))
        actions.push_back(action);
    llvm::StringMap<const Content *> stored = storedNodes(rank);
    for (Node &node : nodes) {
      for (int64_t &group : node.groups)
        group = actions[group];
      if (auto found = choices.find(node.source.id); found != choices.end()) {
        node.level = levelName(found->second.level);
        node.reason = found->second.reason;
      }
      // A group for a GPU can be split into several kernels, and a value that
      // passes between them is stored after all.
      if (const Content *content = stored.lookup(node.source.id);
          content && content->type == node.type &&
          node.level != levelName(StorageLevel::Global)) {
        node.level = levelName(StorageLevel::Global);
        node.reason = content->reason;
      }
    }
    inheritGroups();
    rank.nodes = std::move(nodes);
  }

private:
  static llvm::StringMap<const Content *> storedNodes(const Rank &rank) {
    llvm::StringMap<const Content *> stored;
    for (auto [buffer, facts] : llvm::zip(rank.plan.buffers, rank.buffers))
      if (buffer.space == format::Space::Arena)
        for (const Content &content : facts.contents)
          if (!content.reason.empty())
            stored.try_emplace(content.source.id, &content);
    return stored;
  }

  /// A gather that was composed into its readers has no op of its own, so it
  /// takes their groups.
  void inheritGroups() {
    std::string inlined = levelName(StorageLevel::Inlined).str();
    for (Node &node : llvm::reverse(nodes)) {
      llvm::sort(node.groups);
      node.groups.erase(llvm::unique(node.groups), node.groups.end());
      for (int64_t operand : node.operands)
        if (nodes[operand].times == 0 && nodes[operand].level == inlined)
          llvm::append_range(nodes[operand].groups, node.groups);
    }
  }

  std::vector<Node> nodes;
  std::vector<int64_t> sizes;
  DenseMap<Attribute, int64_t> positions;
};

} // namespace

Report reportOnGraph(const GraphOptions &graph, PlanOptions options) {
  LoadedModule loaded(graph);
  ModuleOp module = loaded.module();
  StorageReport storage = startStorageTrace(module);
  std::map<uint64_t, RankTrace> traces;
  for (auto function : module.getOps<dag::FunctionOp>())
    traces[function.getRank()].addNodes(*function.getBody());
  for (auto rank : module.getOps<dag::RankOp>()) {
    traces[rank.getRank()].addNodes(*rank.getBody());
    dag::tracedMark.set(rank, UnitAttr::get(&loaded.context()));
  }

  std::string target = targetName(options.target);
  if (options.target == TargetKind::Cpu)
    options.target = TargetKind::None;
  TemporaryFolder folder;
  PhaseClock clock;
  FailureOr<PlanReport> planned =
      planGraph(module, options, folder.path(), clock,
                [&](ModuleOp current, Phase phase) {
                  traceStorage(current, phase, storage);
                });
  loaded.require(planned);

  Report report = loadReport(folder.path());
  report.title = graph.paths.front();
  report.files = loaded.files();
  report.plan.target = target;
  report.plan.cpu = planned->cpu;
  report.hasGraph = true;
  for (auto [rank, op] :
       llvm::zip_equal(report.ranks, module.getOps<plan::RankOp>())) {
    RankTrace &trace = traces[rank.plan.rank];
    trace.countWork(op);
    trace.moveInto(rank, storage[rank.plan.rank]);
  }
  return report;
}

} // namespace dagplan::report
