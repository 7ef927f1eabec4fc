#include "CheckpointParts.h"

#include "dagplan/Support/Fail.h"

#include <map>

namespace dagplan::format {
namespace {

/// The dependences of all ranks as one graph, searched back from the states.
class Reach {
public:
  Reach(std::span<const RankCheckpoint> ranks, bool peersKnown) {
    std::map<std::string_view, size_t> receives;
    for (size_t rank = 0; rank < ranks.size(); ++rank) {
      size_t base = vertices.size();
      for (const Dependence &own : ranks[rank].dependences) {
        size_t id = vertices.size();
        vertices.push_back({&own, rank});
        for (int64_t fed : own.feeds) {
          if (fed < 0 || base + fed >= id)
            fail("a dependence feeds vertex ", fed, ", which is not earlier");
          vertices[base + fed].feeders.push_back(id);
        }
        if (own.kind == "receive")
          receives[own.name] = id;
        else if (own.kind == "input")
          inputs[{rank, own.name}] = id;
      }
    }
    for (size_t id = 0; id < vertices.size(); ++id)
      if (auto receive = receives.find(vertices[id].own->name);
          vertices[id].own->kind == "send" && receive != receives.end())
        vertices[receive->second].feeders.push_back(id);
    spreadFrom("state", &Vertex::towardsState);
    if (!peersKnown)
      spreadFrom("send", &Vertex::towardsSend);
  }

  bool mayReachUnknownPeer(size_t rank, std::string_view input) const {
    auto found = inputs.find({rank, input});
    return found != inputs.end() && vertices[found->second].towardsSend;
  }

  /// Of an input that reaches a state.
  std::string describePath(size_t rank, std::string_view input) const {
    const Vertex *at = &vertices[inputs.at({rank, input})], *send = nullptr;
    std::string reader = at->own->node;
    for (; at->own->kind != "state";
         at = &vertices[at->towardsState.value_or(0)])
      if (!send && at->own->kind == "send")
        send = at;
    return concat(
        "node '", reader, "' reads it, ",
        send ? concat("node '", send->own->node, "' sends it on, ") : "",
        "and at node '", at->own->node, "' it reaches state '", at->own->name,
        "'", at->rank == rank ? "" : concat(" of rank ", at->rank));
  }

  bool reachesState(size_t rank, std::string_view input) const {
    auto found = inputs.find({rank, input});
    return found != inputs.end() && vertices[found->second].towardsState;
  }

private:
  struct Vertex {
    const Dependence *own;
    size_t rank;
    std::vector<size_t> feeders;
    /// The next vertex on a shortest path there.
    std::optional<size_t> towardsState, towardsSend;
  };

  void spreadFrom(std::string_view kind, std::optional<size_t> Vertex::*next) {
    std::vector<size_t> queue;
    for (size_t id = 0; id < vertices.size(); ++id)
      if (vertices[id].own->kind == kind)
        vertices[id].*next = queue.emplace_back(id);
    for (size_t k = 0; k < queue.size(); ++k)
      for (size_t feeder : vertices[queue[k]].feeders)
        if (!(vertices[feeder].*next)) {
          vertices[feeder].*next = queue[k];
          queue.push_back(feeder);
        }
  }

  std::vector<Vertex> vertices;
  std::map<std::pair<size_t, std::string_view>, size_t> inputs;
};

} // namespace

void traceRoles(std::span<RankCheckpoint> ranks, bool peersKnown,
                const AddReason &add) {
  Reach reach(ranks, peersKnown);
  for (size_t rank = 0; rank < ranks.size(); ++rank)
    for (InputRole &input : ranks[rank].inputs) {
      bool reaches = reach.reachesState(rank, input.name);
      input.role = input.declared;
      if (input.declared.empty())
        input.role = reaches || reach.mayReachUnknownPeer(rank, input.name)
                         ? "fixed"
                         : "output_only";
      if (input.declared == "output_only" && reaches)
        add(rank, "input_reaches_state",
            concat("input '", input.name, "' is output_only, but ",
                   reach.describePath(rank, input.name)));
    }
}

} // namespace dagplan::format
