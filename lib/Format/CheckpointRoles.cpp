// Finds which inputs can reach a state, on any rank. A checkpoint is valid only
// as long as those inputs stay the same.

#include "CheckpointReasons.h"

#include "dagplan/Support/Fail.h"

#include <map>

namespace dagplan::format {
namespace {

/// Joins the dependences of all ranks, and searches back from the states.
class DependenceGraph {
public:
  DependenceGraph(std::span<const RankCheckpoint> ranks, bool peersKnown) {
    std::map<std::string_view, size_t> receives;
    for (size_t rank = 0; rank < ranks.size(); ++rank) {
      size_t base = vertices.size();
      for (const Dependence &dependence : ranks[rank].dependences) {
        size_t id = vertices.size();
        vertices.push_back({&dependence, rank});
        for (int64_t fed : dependence.feeds) {
          if (fed < 0 || base + fed >= id)
            fail("a dependence feeds vertex ", fed, ", which is not earlier");
          vertices[base + fed].feeders.push_back(id);
        }
        if (dependence.kind == "receive")
          receives[dependence.name] = id;
        else if (dependence.kind == "input")
          inputs[{rank, dependence.name}] = id;
      }
    }
    for (size_t id = 0; id < vertices.size(); ++id)
      if (auto receive = receives.find(vertices[id].dependence->name);
          vertices[id].dependence->kind == "send" && receive != receives.end())
        vertices[receive->second].feeders.push_back(id);
    spreadFrom("state", &Vertex::towardsState);
    if (!peersKnown)
      spreadFrom("send", &Vertex::towardsSend);
  }

  bool mayReachUnknownPeer(size_t rank, std::string_view input) const {
    auto found = inputs.find({rank, input});
    return found != inputs.end() && vertices[found->second].towardsSend;
  }

  /// Describes how an input, which must reach a state, gets there.
  std::string describePath(size_t rank, std::string_view input) const {
    const Vertex *at = &vertices[inputs.at({rank, input})], *send = nullptr;
    std::string reader = at->dependence->node;
    for (; at->dependence->kind != "state";
         at = &vertices[at->towardsState.value_or(0)])
      if (!send && at->dependence->kind == "send")
        send = at;
    return concat(
        "node '", reader, "' reads it, ",
        send ? concat("node '", send->dependence->node, "' sends it on, ") : "",
        "and at node '", at->dependence->node, "' it reaches state '",
        at->dependence->name, "'",
        at->rank == rank ? "" : concat(" of rank ", at->rank));
  }

  bool reachesState(size_t rank, std::string_view input) const {
    auto found = inputs.find({rank, input});
    return found != inputs.end() && vertices[found->second].towardsState;
  }

private:
  struct Vertex {
    const Dependence *dependence;
    size_t rank;
    std::vector<size_t> feeders;
    /// These are the next vertices on shortest paths to a state and to a send.
    std::optional<size_t> towardsState, towardsSend;
  };

  void spreadFrom(std::string_view kind, std::optional<size_t> Vertex::*next) {
    std::vector<size_t> queue;
    for (size_t id = 0; id < vertices.size(); ++id)
      if (vertices[id].dependence->kind == kind)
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
  DependenceGraph graph(ranks, peersKnown);
  for (size_t rank = 0; rank < ranks.size(); ++rank)
    for (InputRole &input : ranks[rank].inputs) {
      bool reaches = graph.reachesState(rank, input.name);
      input.role = input.declared;
      if (input.declared.empty())
        input.role = reaches || graph.mayReachUnknownPeer(rank, input.name)
                         ? "fixed"
                         : "output_only";
      if (input.declared == "output_only" && reaches)
        add(rank, "input_reaches_state",
            concat("input '", input.name, "' is output_only, but ",
                   graph.describePath(rank, input.name)));
    }
}

} // namespace dagplan::format
