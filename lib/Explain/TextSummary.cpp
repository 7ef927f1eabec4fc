// Prints the default view of `dagplan explain`: a rank's totals, and its
// costliest groups, kernels, lines and buffers.

#include "Rankings.h"
#include "TextFormat.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/STLExtras.h"

namespace dagplan::report {
namespace {

class RankSummary {
public:
  RankSummary(const Report &report, const Rank &rank, size_t top)
      : report(report), rank(rank), top(top) {}

  std::string print() const {
    return concat(overview(), groups(), kernels(), lines(), buffers());
  }

private:
  std::string measured(double seconds) const {
    return report.isMeasured ? secondsText(seconds) : "";
  }

  std::string overview() const {
    const Totals &totals = rank.totals;
    std::string text = concat(
        "\nrank ", rank.plan.rank, ": ", counted(totals.parts, "part"), ", ",
        counted(totals.groups, "group"), ", ",
        counted(totals.launches, "launch", "launches"), " of ",
        counted(totals.distinctKernels, "kernel"), "\n  a step has ",
        flopsText(totals.flops), " and moves ", bytesText(totals.trafficBytes),
        report.isMeasured ? " in " : "", measured(totals.cost));
    if (report.isMeasured && !rank.plan.messages.empty())
      text += concat(", of which messages take ", measured(messageSeconds()));
    text += concat("\n  memory: arena ", bytesText(rank.plan.arenaBytes),
                   ", scratch ", bytesText(rank.plan.scratchBytes),
                   " a thread, inputs ", bytesText(totals.inputBytes),
                   ", outputs ", bytesText(totals.outputBytes), ", constants ",
                   bytesText(totals.constantBytes), "\n");
    if (totals.liveBytes > 0)
      text += concat("  the arena is fullest at ",
                     actionText(rank, totals.fullestAction), ", with ",
                     bytesText(totals.liveBytes), " in use\n");
    return text;
  }

  double messageSeconds() const {
    double seconds = 0;
    for (auto [action, facts] : llvm::zip(rank.plan.actions, rank.actions))
      seconds += messageOf(action) ? facts.cost : 0;
    return seconds;
  }

  std::string groups() const {
    std::vector<int64_t> actions;
    for (int64_t action = 0; action < std::ssize(rank.actions); ++action)
      if (rank.group(action))
        actions.push_back(action);
    keepLargest(actions, top,
                [&](int64_t action) { return rank.actions[action].cost; });
    Table table({">group", ">part", ">share", ">time", ">of roof", ">flops",
                 ">traffic", "bound by", "result", "source"});
    for (int64_t action : actions) {
      const ActionFacts &facts = rank.actions[action];
      auto flops = double(rank.group(action)->flops);
      auto bytes = double(rank.group(action)->trafficBytes);
      double ridge = rank.peakBytes > 0 ? rank.peakFlops / rank.peakBytes
                                        : assumedFlopsPerByte;
      table.add(
          {concat(action), rank.totals.parts > 1 ? concat(facts.part) : "",
           percentText(facts.cost, rank.totals.cost), measured(facts.cost),
           rank.peakBytes > 0 ? percentText(facts.roofline, 1) : "",
           flopsText(int64_t(flops)), bytesText(int64_t(bytes)),
           flops > ridge * bytes ? "flops" : "memory", nameText(facts.source),
           linesText(facts.lines, facts.source.line)});
    }
    return table.print(
        report.isMeasured ? "Costliest groups of kernels, as measured"
                          : "Costliest groups of kernels, by flops and traffic",
        rank.totals.groups);
  }

  std::string kernels() const {
    Table table({">kernel", "computes", ">launches", ">time", ">flops",
                 ">nodes", ">group", "result", "source"});
    std::vector<KernelCost> costs = kernelsOf(rank);
    for (const KernelCost &cost : llvm::ArrayRef(costs).take_front(top))
      table.add(
          {concat(cost.kernel),
           printable(format::nameOf(report.plan.kernels[cost.kernel])),
           concat(cost.launches), measured(cost.seconds), flopsText(cost.flops),
           concat(cost.launch->nodes), concat(cost.action),
           nameText(cost.launch->source),
           linesText(linesOf({cost.launch, 1}), cost.launch->source.line)});
    return table.print("Costliest kernels, each with its costliest launch",
                       rank.totals.distinctKernels);
  }

  std::string lines() const {
    std::vector<LineWork> lines = linesOf(rank);
    Table table({">flops", ">share", "source"});
    for (const LineWork &work : llvm::ArrayRef(lines).take_front(top))
      table.add({flopsText(work.flops),
                 percentText(double(work.flops), double(rank.totals.flops)),
                 printable(work.line)});
    return table.print("Source lines with the most flops", lines.size());
  }

  /// The arena is what planning decides, so it comes before the other spaces.
  std::string buffers() const {
    return concat(buffers(true, "Largest temporaries (*: in use when the arena "
                                "is fullest)"),
                  buffers(false, "Largest inputs, outputs and constants"));
  }

  std::string buffers(bool inArena, std::string_view title) const {
    std::vector<size_t> ids;
    for (auto [id, buffer] : llvm::enumerate(rank.plan.buffers))
      if (buffer.space != format::Space::Tile &&
          (buffer.space == format::Space::Arena) == inArena)
        ids.push_back(id);
    size_t total = ids.size();
    keepLargest(ids, top, [&](size_t id) { return rank.buffers[id].bytes; });
    Table table(
        {">bytes", "space", "actions", "node", "type", "source", "why"});
    for (size_t id : ids) {
      const BufferFacts &buffer = rank.buffers[id];
      const Content &content = buffer.contents.front();
      size_t others = buffer.contents.size() - 1;
      table.add({bytesText(buffer.bytes),
                 inArena ? "" : concat(spaceName(rank.plan.buffers[id].space)),
                 inArena ? lifeOf(buffer) : "",
                 nameText(content.source) +
                     (others ? concat(" and ", others, " more") : ""),
                 printable(content.type), printable(content.source.line),
                 inArena ? printable(content.reason, 160) : ""});
    }
    return table.print(title, total);
  }

  std::string lifeOf(const BufferFacts &buffer) const {
    if (buffer.uses.empty())
      return "";
    int64_t first = buffer.uses.front(), last = buffer.uses.back();
    int64_t fullest = rank.totals.fullestAction;
    return concat(first, "-", last,
                  first <= fullest && fullest <= last ? "*" : "");
  }

  const Report &report;
  const Rank &rank;
  size_t top;
};

std::string printRanks(const Report &report, size_t top) {
  Table table({">rank", ">time", ">parts", ">groups", ">flops", ">traffic",
               ">arena", ">messages", ">sent"});
  for (const Rank *rank : chooseRanks(report, {}, top)) {
    const Totals &totals = rank->totals;
    table.add({concat(rank->plan.rank),
               report.isMeasured ? secondsText(totals.cost) : "",
               concat(totals.parts), concat(totals.groups),
               flopsText(totals.flops), bytesText(totals.trafficBytes),
               bytesText(rank->plan.arenaBytes), concat(totals.sentMessages),
               bytesText(totals.sentBytes)});
  }
  return table.print(report.ranks.size() > top ? "Costliest ranks" : "Ranks",
                     report.ranks.size());
}

} // namespace

std::string printSummary(const Report &report, const ShownRanks &ranks,
                         size_t top) {
  std::string text = concat(
      printable(report.title), ": ", counted(std::ssize(report.ranks), "rank"),
      " and ", counted(std::ssize(report.plan.kernels), "distinct kernel"),
      " for ", targetText(report.plan), "\n", checkpointText(report.plan),
      "\n");
  if (report.ranks.size() > 1)
    text += printRanks(report, top);
  for (const Rank *rank : ranks)
    text += RankSummary(report, *rank, top).print();
  return text;
}

} // namespace dagplan::report
