// Reads a plan's folder, and derives the lifetimes, parts, names and totals
// that the views show.

#include "Rankings.h"
#include "ReadNotes.h"
#include "TextFormat.h"
#include "dagplan/Format/Accesses.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Verify/LoadPlan.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace dagplan::report {
namespace {

using format::Space;

void listBuffers(Rank &rank) {
  for (const format::Buffer &buffer : rank.plan.buffers)
    rank.buffers.push_back(
        {{{{buffer.node}, describeArray(buffer.dtype, buffer.shape)}},
         format::byteSize(buffer)});
  for (auto [position, action] : llvm::enumerate(rank.plan.actions)) {
    auto add = [at = int64_t(position)](std::vector<int64_t> &actions) {
      if (actions.empty() || actions.back() != at)
        actions.push_back(at);
    };
    format::forEachAccess(rank.plan, action,
                          [&](format::BufferId id, bool writes, int64_t) {
                            add(rank.buffers[id].uses);
                            if (writes)
                              add(rank.buffers[id].writers);
                          });
  }
}

void listActions(Rank &rank) {
  rank.actions.resize(rank.plan.actions.size());
  for (auto [position, action] : llvm::enumerate(rank.actions))
    if (const format::Group *group = rank.group(int64_t(position))) {
      for (const format::Launch &launch : group->launches)
        action.launches.push_back(
            {{launch.writes.empty()
                  ? ""
                  : rank.plan.buffers[launch.writes.back()].node}});
      action.cost = std::max(double(group->flops) / assumedFlopsPerByte,
                             double(group->trafficBytes));
    }
}

void explainStaging(Rank &rank) {
  for (const format::Message &message : rank.plan.messages)
    for (const format::MessagePart &part : message.parts)
      if (part.staged != part.array)
        rank.buffers[part.staged].contents = {
            {rank.buffers[part.array].contents.back().source,
             describeArray(DType::UInt8, rank.plan.buffers[part.staged].shape),
             "staging for a message"}};
}

/// Returns the part of each message: the first that needs one of its receives,
/// or the last that makes one of its sends. It also sets the endpoints' bytes.
std::vector<int64_t> partsOfMessages(Rank &rank) {
  std::map<std::tuple<bool, int64_t, Tag>, Endpoint *> ends;
  for (Endpoint &end : rank.ends)
    ends[{end.sends, end.peer, end.tag}] = &end;
  std::vector<int64_t> parts;
  for (const format::Message &message : rank.plan.messages) {
    bool sends = message.direction == format::Direction::Send;
    int64_t &part = parts.emplace_back(-1);
    for (const format::MessagePart &carried : message.parts) {
      const format::Transfer &record = format::transferOf(rank.plan, carried);
      auto end =
          ends.find({sends, sends ? record.dst : record.src, record.tag});
      if (end == ends.end())
        continue;
      end->second->bytes = record.bytes;
      if (part < 0 || (end->second->part > part) == sends)
        part = end->second->part;
    }
  }
  return parts;
}

/// An action that has no part of its own takes that of the action before it.
void assignParts(Rank &rank) {
  std::vector<int64_t> ofMessages = partsOfMessages(rank);
  int64_t part = 0;
  for (auto [action, facts] : llvm::zip(rank.plan.actions, rank.actions)) {
    if (std::optional<int64_t> message = messageOf(action);
        message &&
        std::holds_alternative<format::Start>(action) ==
            (rank.plan.messages[*message].direction == format::Direction::Send))
      part = std::max(part, ofMessages[*message]);
    if (std::holds_alternative<format::Group>(action))
      part = facts.part;
    facts.part = part;
    rank.totals.parts = std::max(rank.totals.parts, part + 1);
  }
  for (const Endpoint &end : rank.ends)
    rank.totals.parts = std::max(rank.totals.parts, end.part + 1);
}

/// Names each action after one of its arrays. It prefers an array that the
/// action writes, then one with a label, and then the largest.
void nameActions(Rank &rank) {
  for (auto [action, facts] : llvm::zip(rank.plan.actions, rank.actions)) {
    std::tuple<bool, bool, int64_t> best;
    format::forEachAccess(
        rank.plan, action, [&](format::BufferId id, bool writes, int64_t k) {
          const BufferFacts &buffer = rank.buffers[id];
          const Source &source =
              buffer.contents.size() > 1 && !facts.launches.empty()
                  ? facts.launches[k].source
                  : buffer.contents.back().source;
          std::tuple score(writes, !source.label.empty(), buffer.bytes);
          if (rank.plan.buffers[id].space != Space::Tile && score >= best) {
            best = score;
            facts.source = source;
          }
        });
    facts.lines = linesOf(facts.launches);
  }
}

void findFullestAction(Rank &rank) {
  std::vector<int64_t> changes(rank.actions.size() + 1);
  for (auto [buffer, facts] : llvm::zip(rank.plan.buffers, rank.buffers))
    if (buffer.space == Space::Arena && !facts.uses.empty()) {
      changes[facts.uses.front()] += facts.bytes;
      changes[facts.uses.back() + 1] -= facts.bytes;
    }
  int64_t live = 0;
  for (auto [action, change] : llvm::enumerate(changes)) {
    live += change;
    if (live > rank.totals.liveBytes) {
      rank.totals.liveBytes = live;
      rank.totals.fullestAction = int64_t(action);
    }
  }
}

void addUp(Rank &rank) {
  Totals &totals = rank.totals;
  totals.measure(rank.plan);
  for (const ActionFacts &action : rank.actions)
    totals.cost += action.cost;
  for (const format::Message &message : rank.plan.messages)
    if (message.direction == format::Direction::Send) {
      ++totals.sentMessages;
      totals.sentBytes += message.bytes;
    }
}

} // namespace

Report loadReport(const std::filesystem::path &planFolder) {
  Report report{planFolder, {}, format::loadPlan(planFolder)};
  for (const std::string &name : format::listPlanFiles(planFolder))
    report.files.push_back(planFolder / name);
  for (format::RankPlan &plan : std::exchange(report.plan.ranks, {})) {
    Rank &rank = report.ranks.emplace_back(Rank{std::move(plan)});
    listBuffers(rank);
    listActions(rank);
  }
  readNotes(report, planFolder);
  for (Rank &rank : report.ranks) {
    explainStaging(rank);
    assignParts(rank);
    nameActions(rank);
    findFullestAction(rank);
    addUp(rank);
  }
  return report;
}

ShownRanks chooseRanks(const Report &report, std::span<const int64_t> asked,
                       size_t limit) {
  ShownRanks shown;
  for (const Rank &rank : report.ranks)
    if (asked.empty() || llvm::is_contained(asked, rank.plan.rank))
      shown.push_back(&rank);
  for (int64_t number : asked)
    if (llvm::none_of(
            shown, [&](const Rank *rank) { return rank->plan.rank == number; }))
      fail(report.title, " has no rank ", number);
  if (asked.empty())
    keepLargest(shown, limit,
                [](const Rank *rank) { return rank->totals.cost; });
  llvm::sort(shown);
  return shown;
}

} // namespace dagplan::report
