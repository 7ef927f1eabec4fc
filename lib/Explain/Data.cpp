#include "Data.h"

#include "Rankings.h"
#include "Words.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"

namespace dagplan::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

Value text(std::string_view string) {
  return llvm::json::isUTF8(string) ? std::string(string)
                                    : llvm::json::fixUTF8(string);
}

Array listOf(const auto &items, auto convert) {
  Array list;
  for (const auto &item : items)
    list.push_back(convert(item));
  return list;
}

std::string printed(const Value &value) {
  std::string json;
  llvm::raw_string_ostream(json) << value;
  return json;
}

Value parsed(const std::string &json) {
  return llvm::cantFail(llvm::json::parse(json));
}

Object withSource(const Source &source, Object fields) {
  fields["id"] = text(source.id);
  fields["label"] = text(source.label);
  fields["line"] = text(source.line);
  return fields;
}

Value linesData(std::span<const LineWork> lines) {
  return listOf(lines, [](const LineWork &work) {
    return Array{text(work.line), work.flops};
  });
}

Value runsData(std::span<const format::PageRun> runs) {
  return listOf(runs, [](const format::PageRun &run) {
    return Array{run.first, run.count, run.device};
  });
}

Value endData(const End &end) {
  return withSource(end.source,
                    Object{{"sends", end.sends},
                           {"peer", end.peer},
                           {"tag", text(format::describeTag(end.tag))},
                           {"part", end.part},
                           {"bytes", end.bytes}});
}

Value totalsData(const Rank &rank, bool isShown) {
  const Totals &totals = rank.totals;
  Object data{{"rank", rank.plan.rank},
              {"shown", isShown},
              {"cost", totals.cost},
              {"parts", totals.parts},
              {"groups", totals.groups},
              {"launches", totals.launches},
              {"kernels", totals.distinctKernels},
              {"flops", totals.flops},
              {"traffic_bytes", totals.trafficBytes},
              {"arena_bytes", rank.plan.arenaBytes},
              {"scratch_bytes", rank.plan.scratchBytes},
              {"live_bytes", totals.liveBytes},
              {"fullest_action", totals.fullestAction},
              {"input_bytes", totals.inputBytes},
              {"output_bytes", totals.outputBytes},
              {"constant_bytes", totals.constantBytes},
              {"sent_messages", totals.sentMessages},
              {"sent_bytes", totals.sentBytes},
              {"peak_flops", rank.peakFlops},
              {"peak_bytes", rank.peakBytes}};
  if (isShown) {
    std::vector<double> costs(totals.parts);
    for (const ActionFacts &action : rank.actions)
      costs[action.part] += action.cost;
    data["part_costs"] = costs;
    data["ends"] = listOf(rank.ends, endData);
  }
  return data;
}

Value bufferData(const format::Buffer &buffer, const BufferFacts &facts) {
  Object data{{"space", text(format::spaceName(buffer.space))},
              {"offset", buffer.offset},
              {"bytes", facts.bytes},
              {"uses", facts.uses},
              {"writers", facts.writers},
              {"contents", listOf(facts.contents, [](const Content &content) {
                 return withSource(content.source,
                                   Object{{"type", text(content.type)},
                                          {"reason", text(content.reason)}});
               })}};
  if (!buffer.layout.isDense())
    data["layout"] = format::describeLayout(buffer.layout);
  if (buffer.placement)
    data["placement"] = Object{{"spec", text(buffer.placement->spec)},
                               {"local_bytes", buffer.placement->localBytes},
                               {"runs", runsData(buffer.placement->runs)}};
  return data;
}

Value actionData(const Rank &rank, int64_t position) {
  const format::Action &action = rank.plan.actions[position];
  const ActionFacts &facts = rank.actions[position];
  Object data =
      withSource(facts.source, Object{{"do", text(format::actionName(action))},
                                      {"part", facts.part},
                                      {"cost", facts.cost}});
  if (std::optional<int64_t> message = messageOf(action))
    data["message"] = *message;
  const format::Group *group = rank.group(position);
  if (!group)
    return data;
  data["tiles"] = group->tiles;
  data["flops"] = group->flops;
  data["traffic_bytes"] = group->trafficBytes;
  data["remote_bytes"] = group->remoteBytes;
  data["lines"] = linesData(facts.lines);
  data["shares"] = listOf(group->shares, [](const format::TileShare &share) {
    return Array{share.firstRow, share.endRow - share.firstRow, share.device};
  });
  data["launches"] =
      listOf(llvm::zip(group->launches, facts.launches), [](const auto &pair) {
        const auto &[launch, work] = pair;
        return withSource(work.source, Object{{"kernel", launch.kernel},
                                              {"nodes", work.nodes},
                                              {"flops", work.flops},
                                              {"seconds", work.seconds}});
      });
  return data;
}

Value messageData(const Rank &rank, const format::Message &message) {
  return Object{
      {"sends", message.direction == format::Direction::Send},
      {"peer", format::peerOf(rank.plan, message)},
      {"bytes", message.bytes},
      {"arrays", listOf(message.parts, [&](const format::MessagePart &part) {
         const format::Transfer &record = format::transferOf(rank.plan, part);
         return Object{
             {"tag", text(format::describeTag(record.tag))},
             {"buffer", part.array},
             {"bytes", record.bytes},
             {"layout", format::describeLayout(record.staging.layout)},
             {"fill", text(format::fillName(record.staging.fill))}};
       })}};
}

Value checkpointData(const format::RankCheckpoint &checkpoint) {
  auto stateData = [](const format::StateLayout &state) {
    return Object{
        {"name", text(state.name)},
        {"contents", text(state.contents)},
        {"type", typeText(state.dtype, state.shape)},
        {"bytes", format::storedBytes(state.dtype, state.shape, state.layout)},
        {"buffer", state.buffer},
        {"axis", state.axis},
        {"length", state.length},
        {"per_step", state.perStep},
        {"page_bytes", state.pageBytes}};
  };
  return Object{
      {"budget", checkpoint.budget},
      {"states", listOf(checkpoint.states, stateData)},
      {"inputs", listOf(checkpoint.inputs, [](const format::InputRole &input) {
         return Object{{"name", text(input.name)}, {"role", text(input.role)}};
       })}};
}

} // namespace

std::string jobData(const Report &report, const Shown &ranks) {
  const format::Plan &plan = report.plan;
  Object data{{"title", text(report.title)},
              {"target", targetText(plan)},
              {"has_graph", report.hasGraph},
              {"measured", report.isMeasured},
              {"assumed_flops_per_byte", assumedFlopsPerByte},
              {"devices", plan.cuda ? format::deviceCount(*plan.cuda) : 0},
              {"page_bytes", plan.cuda ? plan.cuda->pageBytes : 0},
              {"kernels", listOf(report.kernelKinds, text)},
              {"ranks", listOf(report.ranks, [&](const Rank &rank) {
                 return totalsData(rank,
                                   std::ranges::binary_search(ranks, &rank));
               })}};
  if (plan.checkpoint)
    data["checkpoint"] = parsed(format::printCheckpoint(*plan.checkpoint));
  return printed(std::move(data));
}

std::string rankData(const Rank &rank) {
  const format::RankPlan &plan = rank.plan;
  Object data{
      {"rank", plan.rank},
      {"buffers",
       listOf(llvm::zip(plan.buffers, rank.buffers),
              [](const auto &pair) { return std::apply(bufferData, pair); })},
      {"actions", listOf(llvm::seq<int64_t>(std::ssize(plan.actions)),
                         [&](int64_t k) { return actionData(rank, k); })},
      {"messages", listOf(plan.messages,
                          [&](const format::Message &message) {
                            return messageData(rank, message);
                          })},
      {"lines", linesData(linesOf(rank))},
      {"arena_pages", runsData(plan.arenaPages)},
      {"constant_pages", runsData(plan.constantPages)}};
  if (plan.checkpoint)
    data["checkpoint"] = checkpointData(*plan.checkpoint);
  return printed(std::move(data));
}

std::string nodeData(const Rank &rank) {
  Array texts;
  llvm::StringMap<size_t> positions;
  auto shared = [&](const std::string &string) {
    auto [entry, isNew] = positions.try_emplace(string, texts.size());
    if (isNew)
      texts.push_back(text(string));
    return entry->second;
  };
  std::string json = "{";
  auto column = [&](std::string_view name, auto cell) {
    json += concat("\"", name, "\":", printed(listOf(rank.nodes, cell)), ",");
  };
  column("id", [](const Node &node) { return text(node.source.id); });
  column("label", [&](const Node &node) { return shared(node.source.label); });
  column("line", [&](const Node &node) { return shared(node.source.line); });
  for (auto [name, field] : {std::pair("op", &Node::op),
                             {"type", &Node::type},
                             {"level", &Node::level},
                             {"reason", &Node::reason}})
    column(name, [&](const Node &node) { return shared(node.*field); });
  column("times", [](const Node &node) { return node.times; });
  column("groups", [](const Node &node) { return node.groups; });
  column("operands_back", [&](const Node &node) {
    return listOf(node.operands, [&](int64_t operand) {
      return &node - &rank.nodes[operand];
    });
  });
  return concat(json, "\"texts\":", printed(std::move(texts)), "}");
}

std::string printJson(const Report &report, const Shown &ranks) {
  std::string details, nodes;
  for (const Rank *rank : ranks) {
    const char *comma = rank == ranks.front() ? "" : ",";
    details += comma + rankData(*rank);
    nodes += comma + nodeData(*rank);
  }
  return concat(R"({"job":)", jobData(report, ranks), R"(,"ranks":[)", details,
                R"(],"nodes":[)", nodes, "]}\n");
}

} // namespace dagplan::report
