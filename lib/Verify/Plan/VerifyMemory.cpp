// Checks that nothing is read before it is written, and that no two live
// buffers overlap.

#include "VerifyRank.h"

#include "dagplan/Support/Fail.h"

#include <map>
#include <unordered_map>

namespace dagplan::format {
namespace {

struct Access {
  /// The action, or for a Tile buffer the launch.
  int64_t time;
  BufferId buffer;
  bool writes;
};

/// Replays accesses, in order, to buffers that share one region. Each buffer
/// claims its bytes at its first access and holds them through its last.
void replay(const RankPlan &rank, const std::vector<Access> &accesses,
            const std::string &timeName) {
  std::unordered_map<BufferId, int64_t> lastTime;
  for (const Access &access : accesses)
    lastTime[access.buffer] = access.time;

  std::map<int64_t, BufferId> claimsByEnd;
  for (auto [time, id, writes] : accesses) {
    int64_t begin = rank.buffers[id].offset;
    int64_t end = begin + byteSize(rank.buffers[id]);
    auto claim = claimsByEnd.upper_bound(begin);
    if (claim != claimsByEnd.end() && claim->second == id)
      continue;
    if (!writes)
      fail(timeName, time, " reads ", describeBuffer(rank, id),
           " before anything writes it");
    while (claim != claimsByEnd.end() &&
           rank.buffers[claim->second].offset < end) {
      if (lastTime[claim->second] >= time)
        fail(timeName, time, " writes ", describeBuffer(rank, id),
             ", which overlaps the live ", describeBuffer(rank, claim->second));
      claim = claimsByEnd.erase(claim);
    }
    claimsByEnd.emplace(end, id);
  }
}

/// What a launch with a warm-up writes is also in use before the tile's first
/// launch and after its last.
void addWarmUps(const Group &group, std::vector<Access> &scratch) {
  std::vector<Access> before, after;
  for (const Access &access : scratch)
    if (access.writes && group.launches[access.time].warmUp) {
      before.push_back({0, access.buffer, true});
      after.push_back({std::ssize(group.launches), access.buffer, false});
    }
  scratch.insert(scratch.begin(), before.begin(), before.end());
  scratch.insert(scratch.end(), after.begin(), after.end());
}

} // namespace

void verifyMemory(const RankPlan &rank) {
  std::vector<Access> arena, scratch;
  std::vector<bool> written(rank.buffers.size());
  auto isUnwrittenOutput = [&](BufferId id) {
    return rank.buffers[id].space == Space::Output && !written[id] &&
           byteSize(rank.buffers[id]) > 0;
  };
  for (int64_t action = 0; action < std::ssize(rank.actions); ++action) {
    scratch.clear();
    auto record = [&](BufferId id, bool writes, int64_t launch) {
      if (writes)
        written[id] = true;
      if (isUnwrittenOutput(id))
        fail("action ", action, " reads ", describeBuffer(rank, id),
             " before anything writes it");
      const Buffer &buffer = rank.buffers[id];
      if (buffer.space == Space::Arena && byteSize(buffer) > 0)
        arena.push_back({action, id, writes});
      else if (buffer.space == Space::Tile && byteSize(buffer) > 0)
        scratch.push_back({launch, id, writes});
    };
    forEachAccess(rank, rank.actions[action], record);
    if (const auto *group = std::get_if<Group>(&rank.actions[action]))
      addWarmUps(*group, scratch);
    replay(rank, scratch, concat("action ", action, ", launch "));
  }
  replay(rank, arena, "action ");
  for (const Output &output : rank.outputs)
    if (isUnwrittenOutput(output.buffer))
      fail("nothing writes output '", output.name, "'");
}

} // namespace dagplan::format
