// Tells the ranks that caused a failure or a stall from those that only wait
// for them.

#include "dagplan/Runtime/Status/Diagnosis.h"

namespace dagplan::status {
namespace {

std::vector<RankRange> ranksWhere(const Snapshot &snapshot, auto matches) {
  std::vector<RankSpan<Location>> locations = snapshot.locations.spans();
  auto location = locations.begin();
  std::vector<RankRange> ranks;
  for (auto [range, state] : snapshot.states.spans())
    while (range.size() > 0) {
      uint64_t end = std::min(range.end, location->range.end);
      if (matches(state, location->value))
        appendRange(ranks, {range.start, end});
      range.start = end;
      location += location->range.end == end;
    }
  return ranks;
}

/// Each rank awaits one peer at most, so each chain of waits ends at a rank
/// that awaits none, or runs into a cycle.
class WaitGraph {
public:
  explicit WaitGraph(const Snapshot &snapshot)
      : roles(snapshot.locations.size()), peers(roles.size(), -1) {
    for (const auto &[range, location] : snapshot.locations.spans())
      for (auto rank = static_cast<int64_t>(range.start);
           location.awaitsOthers() && rank < static_cast<int64_t>(range.end);
           ++rank)
        if (location.awaitsOnePeer())
          peers[rank] =
              peerAtOffset(rank, location.peerOffset, std::ssize(roles));
        else
          roles[rank] = Role::Waiting;
  }

  void blame(const std::vector<RankRange> &ranks) {
    for (RankRange range : ranks)
      std::fill_n(roles.begin() + range.start, range.size(), Role::Cause);
  }

  /// With `findsCauses`, the end of every chain of waits becomes a cause.
  /// Without it, only the waits for ranks that are already blamed count.
  Diagnosis follow(bool findsCauses) {
    for (int64_t rank = 0; rank < std::ssize(roles); ++rank)
      if (peers[rank] >= 0 && roles[rank] == Role::Unknown)
        followFrom(rank, findsCauses);
    Diagnosis diagnosis;
    for (uint64_t rank = 0; rank < roles.size(); ++rank) {
      if (roles[rank] == Role::Cause || roles[rank] == Role::Cycle)
        appendRange(diagnosis.causes, {rank, rank + 1});
      if (roles[rank] == Role::Cycle)
        appendRange(diagnosis.cycle, {rank, rank + 1});
      if (roles[rank] == Role::Waiting)
        appendRange(diagnosis.waiting, {rank, rank + 1});
    }
    if (diagnosis.causes.empty())
      diagnosis.waiting.clear();
    return diagnosis;
  }

private:
  enum class Role : uint8_t { Unknown, OnPath, Cause, Cycle, Waiting, Other };

  void followFrom(int64_t first, bool findsCauses) {
    int64_t last = first;
    for (; roles[last] == Role::Unknown && peers[last] >= 0; last = peers[last])
      roles[last] = Role::OnPath;
    if (roles[last] == Role::Unknown)
      roles[last] = findsCauses ? Role::Cause : Role::Other;
    relabelPath(last, findsCauses ? Role::Cycle : Role::Other);
    relabelPath(first,
                roles[last] == Role::Other ? Role::Other : Role::Waiting);
  }

  void relabelPath(int64_t rank, Role role) {
    for (; roles[rank] == Role::OnPath; rank = peers[rank])
      roles[rank] = role;
  }

  std::vector<Role> roles;
  std::vector<int32_t> peers;
};

/// Returns the ranks whose failure explains the end of the others.
std::vector<RankRange> firstFailures(const Snapshot &snapshot) {
  auto hasFailed = [](const RankState &state, const Location &) {
    return state.phase == Phase::Failed && state.signal.empty();
  };
  // An error in a wait may only be the result of a peer's death.
  std::vector<RankRange> ranks = ranksWhere(
      snapshot, [&](const RankState &state, const Location &location) {
        return hasFailed(state, location) && !location.awaitsOthers();
      });
  auto ranOutOfTime = [](const RankState &state) {
    return state.phase == Phase::TimedOut && !state.silent;
  };
  if (!ranks.empty() ||
      std::ranges::any_of(snapshot.states.storage().table, ranOutOfTime))
    return ranks;
  // If most ranks are silent, the launcher has killed them. Those that were
  // seen to die first are the ones that have a reason.
  ranks = ranksWhere(snapshot, [](const RankState &state, const Location &) {
    return state.silent;
  });
  auto diedFirst = [](const RankState &state) {
    return state.silent && !state.reason.empty();
  };
  bool mostAreSilent = 2 * countRanks(ranks) > snapshot.states.size();
  // A launcher's SIGKILL may also overtake its SIGTERM on a few waiting ranks.
  if (mostAreSilent ||
      std::ranges::any_of(snapshot.states.storage().table, diedFirst))
    ranks =
        ranksWhere(snapshot, [&](const RankState &state, const Location &at) {
          return diedFirst(state) ||
                 (state.silent && !mostAreSilent && !at.awaitsOthers());
        });
  return ranks.empty() ? ranksWhere(snapshot, hasFailed) : ranks;
}

/// A wait for all ranks names no peer. If no rank is stuck, such a wait is for
/// the ranks that have left early, or whose program is still at work.
std::vector<RankRange> absentees(const Snapshot &snapshot) {
  return ranksWhere(snapshot, [](const RankState &state, const Location &at) {
    return at.activity == Activity::None &&
           (state.phase == Phase::Stopped || !state.doing.empty());
  });
}

} // namespace

Diagnosis diagnose(const Snapshot &snapshot) {
  std::vector<RankRange> causes = firstFailures(snapshot);
  bool isStall = causes.empty();
  if (isStall)
    causes = ranksWhere(snapshot, [](const RankState &,
                                     const Location &location) {
      return location.activity != Activity::None && !location.awaitsOthers();
    });
  if (std::ranges::none_of(snapshot.locations.storage().table,
                           &Location::awaitsOthers))
    return {causes};
  auto blame = [&](const std::vector<RankRange> &ranks) {
    WaitGraph graph(snapshot);
    graph.blame(ranks);
    return graph.follow(isStall);
  };
  Diagnosis diagnosis = blame(causes);
  return diagnosis.causes.empty() ? blame(absentees(snapshot)) : diagnosis;
}

std::string_view outcomeName(const Snapshot &snapshot) {
  if (snapshot.count(isFailure) > 0)
    return "failed";
  if (snapshot.hasEnded())
    return "finished";
  if (snapshot.locations != Snapshot(snapshot.locations.size()).locations)
    return "stalled";
  return snapshot.count([](Phase phase) { return phase >= Phase::Running; }) > 0
             ? "running"
             : "starting";
}

} // namespace dagplan::status
