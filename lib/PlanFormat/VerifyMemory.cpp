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

class MemoryVerifier {
public:
  explicit MemoryVerifier(const RankPlan &rank)
      : rank(rank), outputWritten(rank.buffers.size()) {}

  void verify() {
    for (; action < std::ssize(rank.actions); ++action)
      std::visit(*this, rank.actions[action]);
    replay(rank, arena, "action ");
    for (const Output &output : rank.outputs)
      if (isUnwrittenOutput(output.buffer))
        fail("nothing writes output '", output.name, "'");
  }

  void operator()(const Group &group) {
    if (group.tiles == 0)
      return;
    scratch.clear();
    for (launch = 0; launch < std::ssize(group.launches); ++launch) {
      for (BufferId id : group.launches[launch].reads)
        read(id);
      for (BufferId id : group.launches[launch].writes)
        write(id);
    }
    replay(rank, scratch, concat("action ", action, ", launch "));
  }

  void operator()(const Copy &copy) {
    read(copy.from);
    write(copy.to);
  }

  void operator()(const Update &update) {
    for (BufferId id : {update.array, update.rows, update.start})
      read(id);
    write(update.array);
  }

  void operator()(const Check &check) { read(check.failed); }

private:
  bool isUnwrittenOutput(BufferId id) const {
    return rank.buffers[id].space == Space::Output && !outputWritten[id] &&
           byteSize(rank.buffers[id]) > 0;
  }

  void read(BufferId id) {
    if (isUnwrittenOutput(id))
      fail("action ", action, " reads ", describeBuffer(rank, id),
           " before anything writes it");
    record(id, false);
  }

  void write(BufferId id) {
    outputWritten[id] = true;
    record(id, true);
  }

  void record(BufferId id, bool writes) {
    const Buffer &buffer = rank.buffers[id];
    if (byteSize(buffer) == 0)
      return;
    if (buffer.space == Space::Arena)
      arena.push_back({action, id, writes});
    else if (buffer.space == Space::Tile)
      scratch.push_back({launch, id, writes});
  }

  const RankPlan &rank;
  int64_t action = 0, launch = 0;
  std::vector<Access> arena, scratch;
  std::vector<bool> outputWritten;
};

} // namespace

void verifyMemory(const RankPlan &rank) { MemoryVerifier(rank).verify(); }

} // namespace dagplan::format
