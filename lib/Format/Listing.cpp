// Prints each rank's inputs, actions, outputs and states, one to a line.

#include "dagplan/Format/Listing.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Json.h"

#include <set>

namespace dagplan::format {
namespace {

class RankListing {
public:
  RankListing(std::ostream &stream, const RankPlan &rank)
      : stream(stream), rank(rank) {}

  void print() {
    int64_t groups = 0;
    size_t launches = 0;
    for (const Action &action : rank.actions)
      if (const auto *group = std::get_if<Group>(&action)) {
        ++groups;
        launches += group->launches.size();
      }
    line(0, "rank ", rank.rank, ": groups ", groups, ", kernels ", launches,
         ", scratch bytes ", rank.arenaBytes + rank.scratchBytes);
    for (const Input &input : rank.inputs)
      line(1, "input ", toJson(input.name), " in ", describe(input.buffer));
    for (const Action &action : rank.actions)
      std::visit(*this, action);
    for (const Output &output : rank.outputs)
      line(1, "output ", toJson(output.name), " in ", describe(output.buffer));
    for (const State &state : rank.states)
      line(1, "state ", toJson(state.name), " from ", toJson(state.output),
           " to ", toJson(state.input));
  }

  void operator()(const Group &group) {
    line(1, "group: kernels ", group.launches.size(), ", flops ", group.flops);
    std::set<BufferId> reads, writes;
    for (const Launch &launch : group.launches) {
      for (BufferId id : launch.reads)
        if (!writes.contains(id))
          reads.insert(id);
      writes.insert(launch.writes.begin(), launch.writes.end());
    }
    for (auto [verb, ids] : {std::pair{"reads ", &reads}, {"writes ", &writes}})
      for (BufferId id : *ids)
        if (rank.buffers[id].space != Space::Tile)
          line(2, verb, describe(id));
  }
  void operator()(const Copy &copy) {
    line(1, "copy ", describe(copy.from), " to ", describe(copy.to));
  }
  void operator()(const Update &update) {
    line(1, "update ", describe(update.array), " with ", describe(update.rows));
  }
  void operator()(const Check &check) {
    line(1, "check ", describe(check.failed));
  }
  void operator()(const EarlyTiles &early) {
    int64_t count = 0;
    for (size_t k = 0; k + 1 < early.runs.size(); k += 2)
      count += early.runs[k + 1] - early.runs[k];
    line(1, "while waiting, run up to ", count, " of a later group's ",
         std::get<Group>(rank.actions[early.group]).tiles, " tiles");
  }
  void operator()(const Start &start) { printMessage("start ", start.message); }
  void operator()(const Wait &wait) { printMessage("wait ", wait.message); }

private:
  void line(size_t depth, const auto &...parts) {
    stream << concat(std::string(2 * depth, ' '), parts..., "\n");
  }

  std::string describe(BufferId id) const {
    const Buffer &buffer = rank.buffers[id];
    std::string text = concat(spaceName(buffer.space), " ", toJson(buffer.node),
                              " ", describeArray(buffer.dtype, buffer.shape));
    if (!buffer.layout.isDense())
      text += " " + describeLayout(buffer.layout);
    if (buffer.placement && !buffer.placement->spec.empty())
      text += " placed " + toJson(buffer.placement->spec);
    return text;
  }

  void printMessage(const char *verb, int64_t position) {
    const Message &message = rank.messages[position];
    line(1, verb,
         message.direction == Direction::Send ? "send to " : "receive from ",
         peerOf(rank, message), ": bytes ", message.bytes);
    for (const MessagePart &part : message.parts) {
      const Transfer &record = transferOf(rank, part);
      line(2, "tag ", describeTag(record.tag), " ", describe(part.array),
           " as ", describeLayout(record.staging.layout), ", ",
           fillName(record.staging.fill));
    }
  }

  std::ostream &stream;
  const RankPlan &rank;
};

} // namespace

void printListing(std::ostream &stream, const Plan &plan) {
  stream << concat("plan for ", plan.target, ": ranks ", plan.ranks.size(),
                   ", distinct kernels ", plan.kernels.size(), "\n");
  for (const RankPlan &rank : plan.ranks)
    RankListing(stream, rank).print();
}

} // namespace dagplan::format
