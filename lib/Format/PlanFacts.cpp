// Computes the facts in ranks.plan.json from the ranks of a plan.

#include "dagplan/Format/PlanFacts.h"

#include "CheckpointReasons.h"

#include <map>
#include <set>

namespace dagplan::format {
namespace {

/// Ranks run one program if they launch the same kernels in the same order
/// among the same other actions, on arrays of whatever size.
std::vector<int64_t> programOf(const RankPlan &rank) {
  std::vector<int64_t> program;
  for (const Action &action : rank.actions) {
    program.push_back(-1 - static_cast<int64_t>(action.index()));
    if (const auto *group = std::get_if<Group>(&action))
      for (const Launch &launch : group->launches)
        program.push_back(launch.kernel);
  }
  return program;
}

std::string deviceOf(const Plan &plan) {
  if (!plan.gpu)
    return plan.target;
  int64_t devices = deviceCount(*plan.gpu);
  return concat("cuda ", plan.gpu->arch,
                devices > 1 ? concat(" x ", devices) : "");
}

/// Counts the scratch of one thread. All memory is mapped for the whole run.
int64_t peakBytesOf(const RankPlan &rank) {
  int64_t bytes = rank.arenaBytes + rank.scratchBytes, constants = 0;
  for (const Buffer &buffer : rank.buffers) {
    if (buffer.space == Space::Input || buffer.space == Space::Output)
      bytes += byteSize(buffer);
    if (buffer.space == Space::Constant)
      constants = std::max(constants, buffer.offset + byteSize(buffer));
  }
  return bytes + constants;
}

void addMessages(RankFacts &facts, const RankPlan &rank, int64_t worldSize,
                 Direction direction) {
  int64_t bytes = 0;
  std::set<int64_t> offsets;
  for (const Message &message : rank.messages)
    if (message.direction == direction) {
      bytes += message.bytes;
      offsets.insert(offsetToPeer(rank.rank, peerOf(rank, message), worldSize));
    }
  bool sends = direction == Direction::Send;
  facts.add(sends ? "sent_bytes" : "received_bytes", rank.rank, bytes);
  facts.add(sends ? "send_offsets" : "receive_offsets", rank.rank, offsets);
}

/// Returns each rank's causes. The plan names the ranks of a reason only in
/// words, so their reasons are derived again.
std::vector<std::set<std::string>> checkpointCauses(const Plan &plan) {
  std::set<std::string> ofJob;
  bool ranksHaveMore = false;
  for (const CheckpointReason &reason : plan.checkpoint->reasons)
    if (reason.message.starts_with("rank"))
      ranksHaveMore = true;
    else
      ofJob.insert(reason.cause);
  std::vector causes(plan.ranks.size(), ofJob);
  if (!ranksHaveMore)
    return causes;
  AddReason add = [&](size_t k, std::string_view cause, const std::string &) {
    causes[k].emplace(cause);
  };
  std::vector<RankCheckpoint> ranks;
  for (const RankPlan &rank : plan.ranks) {
    findLocalReasons(rank.checkpoint.value(),
                     std::bind_front(add, ranks.size()));
    ranks.push_back(*rank.checkpoint);
  }
  traceRoles(ranks, plan.apartWorldSize == 0, add);
  return causes;
}

void addCheckpoints(RankFacts &facts, const Plan &plan) {
  std::vector<std::set<std::string>> causes = checkpointCauses(plan);
  for (size_t k = 0; k < causes.size(); ++k) {
    const RankPlan &rank = plan.ranks[k];
    int64_t bytes = 0;
    for (const StateLayout &state : rank.checkpoint.value().states)
      bytes += storedBytes(state.dtype, state.shape, Layout::dense());
    facts.add("checkpoint_bytes", rank.rank, bytes);
    facts.add("checkpoint_reasons", rank.rank, causes[k]);
  }
}

} // namespace

RankFacts factsOf(const Plan &plan) {
  int64_t worldSize =
      std::max<int64_t>(plan.apartWorldSize, std::ssize(plan.ranks));
  RankFacts facts(worldSize);
  std::map<std::vector<int64_t>, size_t> programs;
  for (const RankPlan &rank : plan.ranks) {
    facts.add(
        "program", rank.rank,
        programs.try_emplace(programOf(rank), programs.size()).first->second);
    facts.add("device", rank.rank, deviceOf(plan));
    facts.add("peak_bytes", rank.rank, peakBytesOf(rank));
    addMessages(facts, rank, worldSize, Direction::Send);
    addMessages(facts, rank, worldSize, Direction::Receive);
  }
  if (plan.checkpoint)
    addCheckpoints(facts, plan);
  return facts;
}

} // namespace dagplan::format
