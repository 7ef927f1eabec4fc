#include "Commands.h"

#include "dagplan/Compiler/Analysis/Materialization.h"
#include "dagplan/Compiler/Pipeline/Compiler.h"
#include "dagplan/Compiler/Pipeline/Storage.h"
#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/RankMap/Facts.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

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

/// Hand-written IR has no ids, and its nodes go by their place in the file.
std::string nameOf(Operation &op) {
  StringRef id = dag::nodeId(op.getLoc());
  std::string name = id.empty() ? dag::describeNode(op.getLoc()) : id.str();
  return llvm::json::isUTF8(name) ? name : llvm::json::fixUTF8(name);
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

void writeRank(llvm::json::OStream &json, const RankAnalysis &rank) {
  json.attribute("nodes", rank.nodes);
  json.attributeArray("materialized", [&] {
    for (const MaterializedNode &node : rank.materialized)
      json.value(node.id);
  });
  json.attributeObject("reasons", [&] {
    for (const MaterializedNode &node : rank.materialized)
      json.attribute(node.id, llvm::json::Array(
                                  llvm::map_range(node.reasons, reasonName)));
  });
}

std::string printed(auto print) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  print(stream);
  return text;
}

void printFacts(raw_ostream &os, const auto &report, auto writeFields) {
  RankFacts facts(report.rbegin()->first + 1);
  for (const auto &[number, rank] : report)
    facts.addFields(number, printed([&](raw_ostream &stream) {
                      llvm::json::OStream json(stream);
                      json.object([&] { writeFields(json, rank); });
                    }));
  os << R"({"facts":)" << facts.toJson() << "}\n";
}

/// Once for all ranks of which it says the same.
void printText(raw_ostream &os, const auto &report, auto printRank) {
  RankPatch<std::string> texts;
  for (const auto &[number, rank] : report)
    texts.add({uint64_t(number), uint64_t(number) + 1},
              printed([&](raw_ostream &stream) { printRank(stream, rank); }));
  for (const auto &[text, ranks] : groupRanks(texts.spans()))
    os << describeRanks(ranks) << ":" << text;
}

void printJson(raw_ostream &os, const auto &report, auto writeFields) {
  if (std::ssize(report) > maxListedRanks)
    return printFacts(os, report, writeFields);
  llvm::json::OStream json(os);
  json.object([&] {
    json.attributeArray("ranks", [&] {
      for (const auto &[number, rank] : report)
        json.object([&] {
          json.attribute("rank", number);
          writeFields(json, rank);
        });
    });
  });
  os << "\n";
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

void writeChoices(llvm::json::OStream &json,
                  const std::map<std::string, StorageChoice> &choices) {
  auto isGlobal = [](const auto &entry) {
    return entry.second.level == StorageLevel::Global;
  };
  json.attributeArray("materialized", [&] {
    for (const auto &[id, choice] : llvm::make_filter_range(choices, isGlobal))
      json.value(id);
  });
  json.attributeObject("reasons", [&] {
    for (const auto &[id, choice] : choices)
      json.attribute(id, llvm::json::Array{choice.reason});
  });
  json.attributeObject("storage", [&] {
    for (const auto &[id, choice] : choices)
      json.attribute(id, levelName(choice.level));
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
  Compiler compiler(options.graph);
  if (options.plan.strategy == Strategy::Auto) {
    FailureOr<StorageReport> storage = explainStorage(compiler.module(), options.plan);
    compiler.require(storage);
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
  for (auto rank : compiler.module().getOps<dag::RankOp>())
    compiler.require(addBody(*rank.getBody(), options, report[rank.getRank()]));
  for (auto function : compiler.module().getOps<dag::FunctionOp>())
    if (auto rank = report.find(function.getRank()); rank != report.end())
      compiler.require(addBody(*function.getBody(), options, rank->second));
  if (options.json)
    printJson(llvm::outs(), report, writeRank);
  else
    printText(llvm::outs(), report, printSummary);
  finishOutput();
}

} // namespace dagplan
