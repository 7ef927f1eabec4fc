// Implements the planner's C API. A handle only collects its arguments, and all
// of them are checked when it runs.

#include "dagplan-c/Planner.h"

#include "CAPI/Boundary.h"
#include "PeerLevelling.h"
#include "dagplan-c/Check.h"
#include "dagplan/Compiler/Pipeline/LoadedModule.h"
#include "dagplan/Compiler/Pipeline/Planner.h"
#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Origin/FindOrigin.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"

using namespace dagplan;
using namespace dagplan::capi;

struct DagplanPlanner {
  std::vector<std::string> paths, words;
  std::optional<std::string> text;
  std::map<std::string, ArrayView> constants;
  std::map<std::string, OptionValue> options;
  Sizes sizes;
  /// This is 0 unless the caller has chosen it.
  int threads = 0;
  std::shared_ptr<runtime::Communicator> peers;
  std::string report;
  origin::Names names;
};

namespace {

DagplanStatus *change(DagplanPlanner *planner, auto how) {
  return guarded([&] { how(*notNull(planner, "planner")); });
}

DagplanStatus *setOption(DagplanPlanner *planner, const char *name,
                         auto makeValue) {
  return change(planner, [&](DagplanPlanner &own) {
    own.options[notNull(name, "name")] = makeValue();
  });
}

/// Accepts `--flag`, `--name=value`, and `--name` followed by a value.
void parseWords(llvm::ArrayRef<std::string> words, GraphOptions &graph,
                PlanOptions &options) {
  while (!words.empty()) {
    llvm::StringRef word = words.consume_front();
    if (!word.consume_front("--"))
      fail("expected an option, not '", word, "'");
    auto [name, text] = word.split('=');
    const PlanOption *option =
        name == "size" ? nullptr : &findOption(name, OptionScope::Plan);
    if (name == word && option && option->kind == PlanOption::Kind::Flag)
      text = "true";
    else if (name == word && !words.empty())
      text = words.consume_front();
    option ? option->set(options, text.str()) : graph.parseSize(text.str());
  }
}

void checkOwnRank(mlir::ModuleOp module, const runtime::Communicator &peers) {
  for (auto rank : module.getOps<dag::RankOp>())
    if (rank.getRankAttr().getInt() != peers.rank() ||
        rank.getWorldSizeAttr().getInt() != peers.size())
      fail("the graph is rank ", rank.getRank(), " of ", rank.getWorldSize(),
           ", but this process is rank ", peers.rank(), " of ", peers.size());
}

/// Checks the planner's arguments, and sets `options` from them.
std::unique_ptr<LoadedModule> loadGraph(const DagplanPlanner &planner,
                                        PlanOptions &options, int cores = 0) {
  if (planner.text.has_value() != planner.paths.empty())
    throw InvalidArgument("a planner needs either paths or a text");
  if (!planner.text && !planner.constants.empty())
    throw InvalidArgument("constants go with a graph's text; a file has its "
                          "own, in the archive that its field 'data' names");
  GraphOptions graph{.paths = planner.paths,
                     .threads = planner.threads > 0 ? planner.threads : cores};
  try {
    parseWords(planner.words, graph, options);
    for (const auto &[name, value] : planner.options)
      findOption(name, OptionScope::Plan).set(options, value);
    for (const auto &[name, value] : planner.sizes)
      graph.sizes[name] = value;
  } catch (const Error &error) {
    throw InvalidArgument(error.what());
  }
  if (!planner.text)
    return std::make_unique<LoadedModule>(graph);
  return std::make_unique<LoadedModule>(
      GraphText{*planner.text, planner.constants}, graph.sizes, graph.threads);
}

std::string planInto(const DagplanPlanner &planner,
                     const std::filesystem::path &folder,
                     runtime::CollectiveWork &work, int cores) {
  PhaseClock clock;
  PlanOptions options;
  std::unique_ptr<LoadedModule> loaded = loadGraph(planner, options, cores);
  clock.finish("import");

  // A rank that starts over to meet its budget must not ask its peers again.
  std::optional<MessageBatches> batches;
  if (planner.peers) {
    checkOwnRank(loaded->module(), *planner.peers);
    options.apart = true;
    options.levelWithPeers = [&](const MessageSummary &own) {
      if (!batches) {
        work.throwIfAnyRankFailed();
        batches = levelWithPeers(*planner.peers, own);
      }
      return *batches;
    };
  }
  mlir::FailureOr<PlanReport> report =
      planGraph(loaded->module(), options, folder, clock);
  loaded->require(report);
  return printJson(*report, clock);
}

} // namespace

DagplanStatus *dagplanPlannerCreate(DagplanPlanner **out) {
  return create(out, [] { return std::make_unique<DagplanPlanner>(); });
}

void dagplanPlannerDestroy(DagplanPlanner *planner) { delete planner; }

DagplanStatus *dagplanPlannerAddPath(DagplanPlanner *planner,
                                     const char *path) {
  return change(planner, [&](DagplanPlanner &own) {
    own.paths.emplace_back(notNull(path, "path"));
  });
}

DagplanStatus *dagplanPlannerSetText(DagplanPlanner *planner, const char *json,
                                     size_t length) {
  return change(planner, [&](DagplanPlanner &own) {
    own.text.emplace(notNull(json, "json"), length);
  });
}

DagplanStatus *dagplanPlannerAddConstant(DagplanPlanner *planner,
                                         const char *key,
                                         const DagplanArray *array) {
  return change(planner, [&](DagplanPlanner &own) {
    own.constants[notNull(key, "key")] = toView(array);
  });
}

DagplanStatus *dagplanPlannerSetFlag(DagplanPlanner *planner, const char *name,
                                     bool value) {
  return setOption(planner, name, [&] { return value; });
}

DagplanStatus *dagplanPlannerSetInteger(DagplanPlanner *planner,
                                        const char *name, int64_t value) {
  return setOption(planner, name, [&] { return value; });
}

DagplanStatus *dagplanPlannerSetIntegers(DagplanPlanner *planner,
                                         const char *name,
                                         const int64_t *values, size_t count) {
  return setOption(planner, name, [&] {
    const int64_t *first = count > 0 ? notNull(values, "values") : values;
    return std::vector<int64_t>(first, first + count);
  });
}

DagplanStatus *dagplanPlannerSetString(DagplanPlanner *planner,
                                       const char *name, const char *value) {
  return setOption(planner, name,
                   [&] { return std::string(notNull(value, "value")); });
}

DagplanStatus *dagplanPlannerSetSize(DagplanPlanner *planner, const char *name,
                                     int64_t value) {
  return change(planner, [&](DagplanPlanner &own) {
    own.sizes[notNull(name, "name")] = value;
  });
}

DagplanStatus *dagplanPlannerSetThreads(DagplanPlanner *planner, int threads) {
  return change(planner, [&](DagplanPlanner &own) {
    if (threads < 0)
      throw InvalidArgument("the number of threads is negative");
    own.threads = threads;
  });
}

DagplanStatus *dagplanPlannerAddOption(DagplanPlanner *planner,
                                       const char *word) {
  return change(planner, [&](DagplanPlanner &own) {
    own.words.emplace_back(notNull(word, "word"));
  });
}

DagplanStatus *
dagplanPlannerSetCommunicator(DagplanPlanner *planner,
                              DagplanCommunicator *communicator) {
  return change(planner, [&](DagplanPlanner &own) {
    own.peers = communicator ? communicator->peers : nullptr;
  });
}

DagplanStatus *dagplanPlannerRun(DagplanPlanner *planner, const char *folder) {
  int cores = 0;
  if (planner) {
    planner->report.clear();
    if (DagplanCommunicator ranks{planner->peers}; ranks.peers)
      if (DagplanStatus *failure = dagplanCommunicatorCoreShare(&ranks, &cores))
        return failure;
  }
  return change(planner, [&](DagplanPlanner &own) {
    runtime::CollectiveWork work(own.peers.get());
    std::string report;
    work.run([&] {
      StagedFolder staged = format::stagePlanFolder(notNull(folder, "folder"));
      report = planInto(own, staged.path(), work, cores);
      work.throwIfAnyRankFailed();
      staged.publish();
    });
    own.report = std::move(report);
  });
}

DagplanStatus *dagplanPlannerReport(const DagplanPlanner *planner,
                                    const char **json) {
  return guarded([&] {
    if (notNull(planner, "planner")->report.empty())
      fail("there is no report until a run has succeeded");
    *notNull(json, "json") = planner->report.c_str();
  });
}

DagplanStatus *dagplanPlannerRename(DagplanPlanner *planner, const char *usual,
                                    const char *words) {
  return change(planner, [&](DagplanPlanner &own) {
    own.names[notNull(usual, "usual")] = notNull(words, "words");
  });
}

DagplanStatus *dagplanPlannerDiagnose(const DagplanPlanner *planner,
                                      const DagplanFailedStep *step) {
  auto load = [&] {
    if (!planner->text && planner->paths.empty())
      fail("the plan does not have its graph; plan it with --with-graph, or "
           "with the check");
    PlanOptions unused;
    origin::Graphs graphs;
    graphs.push_back(loadGraph(*planner, unused));
    return graphs;
  };
  return guarded([&] {
    const runtime::FailedStep &failed = notNull(step, "step")->step;
    if (std::optional<std::string> fault = origin::findOrigin(
            failed, load, notNull(planner, "planner")->names))
      throw runtime::NotFiniteError(*fault, failed.communicator != nullptr);
  });
}
