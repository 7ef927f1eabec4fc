// Implements `dagplan analyze`, which lists the nodes that a strategy stores.

#include "Commands.h"

#include "dagplan/Compiler/Analysis/Materialization.h"
#include "dagplan/Compiler/Pipeline/LoadedModule.h"
#include "dagplan/Compiler/Pipeline/StorageTrace.h"
#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/RankMap/Facts.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace dagplan {
namespace {

struct MaterializedNode {
  std::string id;
  SmallVector<Reason> reasons;
};

/// A rank's nodes include those of its functions.
struct RankAnalysis {
  int64_t nodes = 0;
  std::vector<MaterializedNode> materialized;
};
using Report = std::map<uint64_t, RankAnalysis>;

/// Handwritten IR has no ids, so its nodes are named by their place in the
/// file.
std::string nameOf(Operation &op) {
  StringRef id = dag::nodeId(op.getLoc());
  return id.empty() ? dag::describeNode(op.getLoc()) : id.str();
}

LogicalResult addBody(Block &body, const AnalyzeOptions &options,
                      RankAnalysis &report) {
  MaterializeStrategy strategy = options.plan.strategy == Strategy::Mpms
                                     ? MaterializeStrategy::Mpms
                                     : MaterializeStrategy::None;
  ModuleAnalysisManager analyses(body.getParentOp(), nullptr);
  const Materialization &materialization =
      Materialization::get(analyses, strategy);
  for (Operation &op : body.without_terminator()) {
    ++report.nodes;
    SmallVector<Reason> reasons = materialization.reasonsOf(&op);
    if (options.withoutOutputs)
      llvm::erase(reasons, Reason::Output);
    if (!reasons.empty())
      report.materialized.push_back({.id = nameOf(op), .reasons = reasons});
  }
  return checkMaterialization(body, strategy, [&](Operation *op) {
    return materialization.contains(op);
  });
}

void writeRank(JsonWriter &json, const RankAnalysis &rank) {
  json.field("nodes", rank.nodes);
  json.key("materialized").array(rank.materialized, [&](const auto &node) {
    json.value(node.id);
  });
  json.key("reasons").object([&] {
    for (const MaterializedNode &node : rank.materialized)
      json.field(node.id, llvm::map_range(node.reasons, reasonName));
  });
}

/// Ranks that have the same text share one entry.
void printText(raw_ostream &os, const auto &report, auto printRank) {
  RankPatch<std::string> texts;
  for (const auto &[number, rank] : report) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    printRank(stream, rank);
    texts.add({number, number + 1}, text);
  }
  for (const auto &[text, ranks] : groupRanks(texts.spans()))
    os << describeRanks(ranks) << ":" << text;
}

void printJson(raw_ostream &os, const auto &report, auto writeFields) {
  os << jsonObject([&](JsonWriter &json) {
    if (std::ssize(report) <= maxListedRanks)
      return json.key("ranks").array(report, [&](const auto &entry) {
        json.object([&] {
          json.field("rank", entry.first);
          writeFields(json, entry.second);
        });
      });
    RankFacts facts(report.rbegin()->first + 1);
    for (const auto &[number, rank] : report)
      facts.addFields(
          number, jsonObject([&](JsonWriter &own) { writeFields(own, rank); }));
    json.field("facts", facts);
  }) << "\n";
}

void printSummary(raw_ostream &os, const RankAnalysis &rank) {
  constexpr size_t maxNamed = 6;
  os << llvm::formatv(" {0} of {1} nodes are materialized\n",
                      rank.materialized.size(), rank.nodes);
  std::map<Reason, std::vector<StringRef>> byReason;
  for (const MaterializedNode &node : rank.materialized)
    for (Reason reason : node.reasons)
      byReason[reason].emplace_back(node.id);
  for (const auto &[reason, ids] : byReason) {
    os << llvm::formatv("  {0,-15} {1,6}  ", reasonName(reason), ids.size());
    llvm::interleaveComma(ArrayRef(ids).take_front(maxNamed), os);
    os << (ids.size() > maxNamed ? ", ...\n" : "\n");
  }
}

void writeChoices(JsonWriter &json,
                  const std::map<std::string, StorageChoice> &choices) {
  auto isGlobal = [](const auto &entry) {
    return entry.second.level == StorageLevel::Global;
  };
  json.key("materialized").array([&] {
    for (const auto &[id, choice] : llvm::make_filter_range(choices, isGlobal))
      json.value(id);
  });
  json.key("reasons").object([&] {
    for (const auto &[id, choice] : choices)
      json.key(id).tuple(choice.reason);
  });
  json.key("storage").object([&] {
    for (const auto &[id, choice] : choices)
      json.field(id, levelName(choice.level));
  });
}

void printStorage(raw_ostream &os, const StorageReport &report, bool asJson) {
  if (asJson)
    return printJson(os, report, writeChoices);
  printText(os, report, [](raw_ostream &stream, const auto &choices) {
    stream << "\n";
    for (const auto &[id, choice] : choices)
      stream << llvm::formatv("  {0,-12} {1,-8} {2}\n", id,
                              levelName(choice.level), choice.reason);
  });
}

} // namespace

void analyzeCommand(const AnalyzeOptions &options) {
  ExitOnExhaustion guard;
  LoadedModule loaded(options.graph);
  if (options.plan.strategy == Strategy::Auto) {
    FailureOr<StorageReport> storage =
        explainStorage(loaded.module(), options.plan);
    loaded.require(storage);
    // A node has this reason only if it has no other.
    if (options.withoutOutputs)
      for (auto &[rank, choices] : *storage)
        std::erase_if(choices, [](const auto &entry) {
          return entry.second.reason == reasonName(Reason::Output);
        });
    printStorage(llvm::outs(), *storage, options.json);
    return finishOutput();
  }
  Report report;
  for (auto rank : loaded.module().getOps<dag::RankOp>())
    loaded.require(addBody(*rank.getBody(), options, report[rank.getRank()]));
  for (auto function : loaded.module().getOps<dag::FunctionOp>())
    if (auto rank = report.find(function.getRank()); rank != report.end())
      loaded.require(addBody(*function.getBody(), options, rank->second));
  if (options.json)
    printJson(llvm::outs(), report, writeRank);
  else
    printText(llvm::outs(), report, printSummary);
  finishOutput();
}

} // namespace dagplan
