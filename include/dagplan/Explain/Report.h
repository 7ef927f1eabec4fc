// Holds a plan together with all that is known about it, in a form that the
// views of `dagplan explain` can show.

#pragma once

#include "dagplan/Compiler/Pipeline/StepFigures.h"

#include <filesystem>

namespace dagplan::report {

/// The names by which the user knows a node. Any of them may be empty.
struct Source {
  std::string id, label, line;

  const std::string &name() const { return label.empty() ? id : label; }
};

/// A node whose value a buffer holds.
struct Content {
  Source source;
  /// The node's dtype and shape, whatever the buffer's layout is.
  std::string type;
  /// Why the node is stored.
  std::string reason;
};

struct BufferFacts {
  /// This is never empty. If there are several nodes, they take turns in order.
  std::vector<Content> contents;
  int64_t bytes = 0;
  /// The actions that use it, in order, and those of them that write it.
  std::vector<int64_t> uses, writers;
};

/// The flops that are due to one line of the user's source.
struct LineWork {
  std::string line;
  int64_t flops = 0;
};

struct LaunchFacts {
  /// The node of the launch's last result.
  Source source;
  int64_t nodes = 0, flops = 0;
  std::vector<LineWork> lines;
  double seconds = 0;
};

struct ActionFacts {
  int64_t part = 0;
  /// The node that gives the action its name in reports.
  Source source;
  std::vector<LaunchFacts> launches;
  /// The lines of all launches, with the most flops first.
  std::vector<LineWork> lines;
  /// The measured seconds, or without a profile an estimate that has no unit.
  double cost = 0;
  /// The least time that the machine's peaks allow a group, as a fraction of
  /// the measured time. It is 0 unless the profile has the peaks.
  double roofline = 0;
};

/// A send or a receive, as the graph has it.
struct Endpoint {
  bool sends;
  int64_t peer;
  Tag tag;
  int64_t part;
  Source source;
  /// The size of the array that is transferred.
  int64_t bytes = 0;
};

/// A node of the graph.
struct Node {
  Source source;
  std::string op, type;
  /// These are as in `analyze --strategy auto`, or empty if it has no value.
  std::string level, reason;
  /// The operands' positions in Rank::nodes, where they precede this node.
  std::vector<int64_t> operands;
  /// The groups that compute it, or else those that compute its readers.
  std::vector<int64_t> groups;
  /// How many times a step computes each of its elements, on average.
  double times = 0;
};

struct Totals : StepFigures {
  int64_t parts = 1;
  int64_t sentMessages = 0, sentBytes = 0;
  /// The most bytes of the arena in use at once, and the first action at
  /// which that happens.
  int64_t liveBytes = 0, fullestAction = 0;
  double cost = 0;
};

struct Rank {
  format::RankPlan plan;
  /// These two parallel the plan's buffers and actions.
  std::vector<BufferFacts> buffers;
  std::vector<ActionFacts> actions;
  std::vector<Endpoint> ends;
  /// This is empty unless the report was made from a graph.
  std::vector<Node> nodes;
  Totals totals;
  /// The machine's flops and bytes per second, or 0 unless a profile has them.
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
  /// The plan's header. Its ranks have been moved into `ranks`.
  format::Plan plan;
  std::vector<Rank> ranks;
  bool hasGraph = false, isMeasured = false;
};

/// Without a profile, costs are those of a machine that does this many flops in
/// the time that it moves a byte.
constexpr double assumedFlopsPerByte = 8;

/// Throws an Error. A plan without notes has no source lines or reasons.
Report loadReport(const std::filesystem::path &planFolder);

/// Adds the times that `run --profile --json` printed, or for a plan of one
/// rank just its list of actions. Throws an Error unless they are of the same
/// plan.
void addProfile(Report &report, const std::filesystem::path &file);
/// `name` stands for the text in errors.
void addProfile(Report &report, std::string_view json, const std::string &name);

/// The ranks to show in detail, in rising order.
using ShownRanks = std::vector<const Rank *>;

/// Chooses the ranks that were `asked` for, or else the `limit` costliest.
ShownRanks chooseRanks(const Report &report, std::span<const int64_t> asked,
                       size_t limit);

} // namespace dagplan::report
