// Turns the sends and receives of a test into plans, and runs them.

#include "Network.h"

#include <random>

using namespace dagplan::format;

namespace dagplan::test {

Network::Network(int64_t ranks) : before(ranks), after(ranks) {
  for (int64_t rank = 0; rank < ranks; ++rank)
    traffic.push_back({rank});
}

BufferId Network::addBuffer(int64_t rank, Buffer buffer) {
  traffic[rank].buffers.push_back(std::move(buffer));
  return std::ssize(traffic[rank].buffers) - 1;
}

Network::Value Network::source(int64_t rank, DType dtype,
                               std::vector<int64_t> shape,
                               const std::optional<Layout> &layout) {
  BufferId input = addBuffer(rank, {Space::Input, dtype, shape}), id = input;
  before[rank].inputs.push_back({std::to_string(input), input});
  if (layout) {
    id = addBuffer(rank,
                   {Space::Arena, dtype, std::move(shape), 0, "", *layout});
    before[rank].actions.emplace_back(Copy{input, id});
  }
  origins[{rank, id}] = {rank, input};
  return {rank, id};
}

void Network::send(Value value, int64_t dst, Tag tag,
                   std::optional<Layout> staging) {
  transfers::RankTraffic &rank = traffic[value.rank];
  rank.endpoints.push_back({Direction::Send, dst, std::move(tag), value.id,
                            false, rank.buffers[value.id].layout,
                            std::move(staging), "the send"});
}

Network::Value Network::receive(int64_t rank, Value sent, Tag tag,
                                const Layout &layout) {
  Buffer like = traffic[sent.rank].buffers[sent.id];
  BufferId id =
      addBuffer(rank, {Space::Arena, like.dtype, like.shape, 0, "", layout});
  BufferId output = addBuffer(rank, {Space::Output, like.dtype, like.shape});
  traffic[rank].endpoints.push_back({Direction::Receive,
                                     sent.rank,
                                     std::move(tag),
                                     id,
                                     false,
                                     layout,
                                     {},
                                     "the receive"});
  before[rank].outputs.push_back({std::to_string(id), output});
  after[rank].emplace_back(Copy{id, output});
  origins[{rank, id}] = origins.at({sent.rank, sent.id});
  return {rank, id};
}

Network::Value Network::move(Value value, int64_t dst, const Tag &tag,
                             const Layout &layout,
                             std::optional<Layout> staging) {
  send(value, dst, tag, std::move(staging));
  return receive(dst, value, tag, layout);
}

RankPlan Network::assemble(int64_t rank,
                           transfers::RankSchedule schedule) const {
  auto append = [](auto &list, const auto &more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  RankPlan plan = before[rank];
  plan.rank = rank;
  plan.buffers = traffic[rank].buffers;
  append(plan.buffers, schedule.stagingBuffers);
  for (Buffer &buffer : plan.buffers)
    if (buffer.space == Space::Arena) {
      buffer.offset = plan.arenaBytes;
      plan.arenaBytes += alignUp(byteSize(buffer), alignment);
    }
  append(plan.actions, schedule.first);
  for (const std::vector<Action> &actions : schedule.atEndpoint)
    append(plan.actions, actions);
  append(plan.actions, after[rank]);
  append(plan.actions, schedule.last);
  plan.transfers = std::move(schedule.transfers);
  plan.messages = std::move(schedule.messages);
  return plan;
}

Plan Network::plan(const transfers::Options &options) const {
  Plan plan{"cpu"};
  for (transfers::RankSchedule &schedule : planTransfers(traffic, options))
    plan.ranks.push_back(assemble(std::ssize(plan.ranks), std::move(schedule)));
  return plan;
}

Plan Network::planApart(int64_t rank) const {
  int64_t worldSize = std::ssize(traffic);
  auto schedules = transfers::planTransfers({&traffic[rank], 1},
                                            {.apartWorldSize = worldSize});
  return {.target = "cpu",
          .ranks = {assemble(rank, schedules[0])},
          .apartWorldSize = worldSize,
          .summary = {rank}};
}

Array Network::valueOf(Value input, int64_t seed) const {
  const Buffer &buffer = traffic[input.rank].buffers[input.id];
  std::vector<char> bytes(byteSize(buffer));
  std::mt19937_64 random((seed * 1000 + input.rank) * 1000 + input.id);
  for (char &byte : bytes)
    byte =
        static_cast<char>(random() % (buffer.dtype == DType::Bool ? 2 : 256));
  return {buffer.dtype, buffer.shape, std::move(bytes)};
}

void Network::setInputs(std::span<runtime::Rank *const> ranks,
                        int64_t seed) const {
  for (runtime::Rank *rank : ranks)
    for (const Input &input : rank->plan().inputs)
      rank->setInput(input.name,
                     valueOf({rank->plan().rank, input.buffer}, seed).view());
}

testing::AssertionResult
Network::delivered(std::span<runtime::Rank *const> ranks, int64_t seed) const {
  for (const runtime::Rank *rank : ranks)
    for (const Output &output : rank->plan().outputs) {
      Value origin = origins.at({rank->plan().rank, std::stoll(output.name)});
      if (valuesOf<char>(rank->output(output.name)) !=
          valueOf(origin, seed).bytes)
        return testing::AssertionFailure()
               << "rank " << rank->plan().rank << " has a wrong array "
               << output.name;
    }
  return testing::AssertionSuccess();
}

std::vector<runtime::Traffic> Network::expectDelivery(const Plan &plan) const {
  WrittenPlan written(plan);
  runtime::Job job(written.path(), {.threads = 1, .stallSeconds = 60});
  for (int64_t seed : {1, 2}) {
    setInputs(job.ranks(), seed);
    job.step();
    EXPECT_TRUE(delivered(job.ranks(), seed));
  }
  std::vector<runtime::Traffic> totals;
  for (const runtime::Rank *rank : job.ranks())
    totals.push_back(rank->traffic());
  return totals;
}

} // namespace dagplan::test
