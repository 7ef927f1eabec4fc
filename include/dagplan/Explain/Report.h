#pragma once

#include "dagplan/Compiler/Pipeline/StepFigures.h"

#include <filesystem>

/// A plan with all that is known about it, ready to be shown to people.
namespace dagplan::report {

/// What the user calls a node. Any of these may be empty.
struct Source {
  std::string id, label, line;

  const std::string &name() const { return label.empty() ? id : label; }
};

struct Content {
  Source source;
  /// Of the node, whatever the buffer's layout.
  std::string type;
  std::string reason;
};

struct BufferFacts {
  /// At least one. Several nodes take turns in this order.
  std::vector<Content> contents;
  int64_t bytes = 0;
  /// The actions that use it, in order, and those of them that write it.
  std::vector<int64_t> uses, writers;
};

struct LineWork {
  std::string line;
  int64_t flops = 0;
};

struct LaunchFacts {
  /// Of its last result.
  Source source;
  int64_t nodes = 0, flops = 0;
  std::vector<LineWork> lines;
  double seconds = 0;
};

struct ActionFacts {
  int64_t part = 0;
  /// The node after which it is called.
  Source source;
  std::vector<LaunchFacts> launches;
  /// Over all launches, with the most flops first.
  std::vector<LineWork> lines;
  /// Measured seconds, or else an estimate in no unit.
  double cost = 0;
};

/// A send or a receive, as the graph has it.
struct End {
  bool sends;
  int64_t peer;
  Tag tag;
  int64_t part;
  Source source;
  /// Of the array, wherever it is stored.
  int64_t bytes = 0;
};

/// A node of the graph.
struct Node {
  Source source;
  std::string op, type;
  /// As `analyze --strategy auto` gives them; empty for a node without a value.
  std::string level, reason;
  /// Positions in Rank::nodes, all earlier than this.
  std::vector<int64_t> operands;
  /// The groups that compute it, or else those that compute its readers.
  std::vector<int64_t> groups;
  /// The elements computed in a step, over the elements that it has.
  double times = 0;
};

struct Totals : StepFigures {
  int64_t parts = 1;
  int64_t sentMessages = 0, sentBytes = 0;
  /// The most bytes of the arena in use at once, and the first action then.
  int64_t liveBytes = 0, fullestAction = 0;
  double cost = 0;
};

struct Rank {
  format::RankPlan plan;
  /// One for each of the plan's.
  std::vector<BufferFacts> buffers;
  std::vector<ActionFacts> actions;
  std::vector<End> ends;
  /// Empty unless the graph was given.
  std::vector<Node> nodes;
  Totals totals;
  /// For each second, if it was measured.
  double peakFlops = 0, peakBytes = 0;

  const format::Group *group(int64_t action) const {
    return std::get_if<format::Group>(&plan.actions[action]);
  }
};

struct Report {
  /// The path that the user gave.
  std::string title;
  /// The files of the graph or the plan, and any profile.
  std::vector<std::filesystem::path> files;
  /// Without its ranks.
  format::Plan plan;
  /// For each kernel: "compute", "transpose", "prefetch" or "external NAME".
  std::vector<std::string> kernelKinds;
  std::vector<Rank> ranks;
  bool hasGraph = false, isMeasured = false;
};

/// Without a profile, costs are those of a machine that does this many flops in
/// the time that it moves a byte.
constexpr double assumedFlopsPerByte = 8;

/// These throw an Error. A plan without notes has no source lines or reasons.
Report loadReport(const std::filesystem::path &planFolder);
/// From the output of `run --profile --json`, which must be of the same plan.
void addProfile(Report &report, const std::filesystem::path &file);

/// The ranks to show in detail: those asked for, or else the costliest `limit`.
/// They are in rising order.
using Shown = std::vector<const Rank *>;
Shown chooseRanks(const Report &report, std::span<const int64_t> asked,
                  size_t limit);

} // namespace dagplan::report
