// Writes the JSON that the HTML page unpacks and `explain --json` prints.

#include "ReportJson.h"

#include "Rankings.h"
#include "TextFormat.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Format/PlanFields.h"

#include "llvm/ADT/MapVector.h"

namespace dagplan::report {
namespace {

/// Writes a list of objects, whose fields `writeFields(item)` adds.
void writeObjects(JsonWriter &json, std::string_view name, auto &&items,
                  auto writeFields) {
  json.key(name).array(items, [&](const auto &item) {
    json.object([&] { writeFields(item); });
  });
}

void writeSource(JsonWriter &json, const Source &source) {
  json.field("id", source.id);
  json.field("label", source.label);
  json.field("line", source.line);
}

void writeLines(JsonWriter &json, std::span<const LineWork> lines) {
  json.key("lines").array(
      lines, [&](const LineWork &work) { json.tuple(work.line, work.flops); });
}

void writeRuns(JsonWriter &json, std::string_view name,
               std::span<const format::PageRun> runs) {
  json.key(name).array(runs, [&](const format::PageRun &run) {
    json.tuple(run.first, run.count, run.device);
  });
}

void writeTotals(JsonWriter &json, const Rank &rank, bool isShown) {
  const Totals &totals = rank.totals;
  json.field("rank", rank.plan.rank);
  json.field("shown", isShown);
  json.field("cost", totals.cost);
  json.field("parts", totals.parts);
  json.field("groups", totals.groups);
  json.field("launches", totals.launches);
  json.field("kernels", totals.distinctKernels);
  json.field("flops", totals.flops);
  json.field("traffic_bytes", totals.trafficBytes);
  json.field("arena_bytes", rank.plan.arenaBytes);
  json.field("scratch_bytes", rank.plan.scratchBytes);
  json.field("live_bytes", totals.liveBytes);
  json.field("fullest_action", totals.fullestAction);
  json.field("input_bytes", totals.inputBytes);
  json.field("output_bytes", totals.outputBytes);
  json.field("constant_bytes", totals.constantBytes);
  json.field("sent_messages", totals.sentMessages);
  json.field("sent_bytes", totals.sentBytes);
  json.field("peak_flops", rank.peakFlops);
  json.field("peak_bytes", rank.peakBytes);
  if (!isShown)
    return;
  std::vector<double> costs(totals.parts);
  for (const ActionFacts &action : rank.actions)
    costs[action.part] += action.cost;
  json.field("part_costs", costs);
  writeObjects(json, "ends", rank.ends, [&](const Endpoint &end) {
    writeSource(json, end.source);
    json.field("sends", end.sends);
    json.field("peer", end.peer);
    json.field("tag", format::describeTag(end.tag));
    json.field("part", end.part);
    json.field("bytes", end.bytes);
  });
}

void writeBuffer(JsonWriter &json, const format::Buffer &buffer,
                 const BufferFacts &facts) {
  json.field("space", format::spaceName(buffer.space));
  json.field("offset", buffer.offset);
  json.field("bytes", facts.bytes);
  json.field("uses", facts.uses);
  json.field("writers", facts.writers);
  writeObjects(json, "contents", facts.contents, [&](const Content &content) {
    writeSource(json, content.source);
    json.field("type", content.type);
    json.field("reason", content.reason);
  });
  if (!buffer.layout.isDense())
    json.field("layout", format::describeLayout(buffer.layout));
  if (buffer.placement)
    json.key("placement").object([&] {
      json.field("spec", buffer.placement->spec);
      json.field("local_bytes", buffer.placement->localBytes);
      writeRuns(json, "runs", buffer.placement->runs);
    });
}

void writeAction(JsonWriter &json, const format::Action &action,
                 const ActionFacts &facts) {
  writeSource(json, facts.source);
  json.field("do", format::actionName(action));
  json.field("part", facts.part);
  json.field("cost", facts.cost);
  if (std::optional<int64_t> message = messageOf(action))
    json.field("message", *message);
  const auto *group = std::get_if<format::Group>(&action);
  if (!group)
    return;
  json.field("tiles", group->tiles);
  json.field("flops", group->flops);
  json.field("traffic_bytes", group->trafficBytes);
  json.field("roofline", facts.roofline);
  json.field("remote_bytes", group->remoteBytes);
  writeLines(json, facts.lines);
  json.key("shares").array(group->shares, [&](const format::TileShare &share) {
    json.tuple(share.firstRow, share.endRow - share.firstRow, share.device);
  });
  writeObjects(json, "launches", llvm::zip(group->launches, facts.launches),
               [&](const auto &pair) {
                 const auto &[launch, work] = pair;
                 writeSource(json, work.source);
                 json.field("kernel", launch.kernel);
                 json.field("nodes", work.nodes);
                 json.field("flops", work.flops);
                 json.field("seconds", work.seconds);
               });
}

void writeMessage(JsonWriter &json, const format::RankPlan &plan,
                  const format::Message &message) {
  json.field("sends", message.direction == format::Direction::Send);
  json.field("peer", format::peerOf(plan, message));
  json.field("bytes", message.bytes);
  writeObjects(json, "arrays", message.parts, [&](const auto &part) {
    const format::Transfer &record = format::transferOf(plan, part);
    json.field("tag", format::describeTag(record.tag));
    json.field("buffer", part.array);
    json.field("bytes", record.bytes);
    json.field("layout", format::describeLayout(record.staging.layout));
    json.field("fill", format::fillName(record.staging.fill));
  });
}

void writeCheckpoint(JsonWriter &json,
                     const format::RankCheckpoint &checkpoint) {
  json.field("budget", checkpoint.budget);
  writeObjects(json, "states", checkpoint.states, [&](const auto &state) {
    json.field("name", state.name);
    json.field("contents", state.contents);
    json.field("type", describeArray(state.dtype, state.shape));
    json.field("bytes",
               format::storedBytes(state.dtype, state.shape, state.layout));
    json.field("buffer", state.buffer);
    json.field("axis", state.axis);
    json.field("length", state.length);
    json.field("per_step", state.perStep);
    json.field("page_bytes", state.pageBytes);
  });
  writeObjects(json, "inputs", checkpoint.inputs, [&](const auto &input) {
    json.field("name", input.name);
    json.field("role", input.role);
  });
}

} // namespace

std::string jobJson(const Report &report, const ShownRanks &ranks) {
  const format::Plan &plan = report.plan;
  return jsonObject([&](JsonWriter &json) {
    json.field("title", report.title);
    json.field("target", targetText(plan));
    json.field("has_graph", report.hasGraph);
    json.field("measured", report.isMeasured);
    json.field("assumed_flops_per_byte", assumedFlopsPerByte);
    json.field("devices", plan.gpu ? format::deviceCount(*plan.gpu) : 0);
    json.field("page_bytes", plan.gpu ? plan.gpu->pageBytes : 0);
    json.field("kernels", llvm::map_range(plan.kernels, format::nameOf));
    writeObjects(json, "ranks", report.ranks, [&](const Rank &rank) {
      writeTotals(json, rank, std::ranges::binary_search(ranks, &rank));
    });
    if (plan.checkpoint)
      json.field("checkpoint", *plan.checkpoint);
  });
}

std::string rankJson(const Rank &rank) {
  const format::RankPlan &plan = rank.plan;
  return jsonObject([&](JsonWriter &json) {
    json.field("rank", plan.rank);
    writeObjects(
        json, "buffers", llvm::index_range(0, plan.buffers.size()),
        [&](size_t k) { writeBuffer(json, plan.buffers[k], rank.buffers[k]); });
    writeObjects(
        json, "actions", llvm::index_range(0, plan.actions.size()),
        [&](size_t k) { writeAction(json, plan.actions[k], rank.actions[k]); });
    writeObjects(json, "messages", plan.messages, [&](const auto &message) {
      writeMessage(json, plan, message);
    });
    writeLines(json, linesOf(rank));
    writeRuns(json, "arena_pages", plan.arenaPages);
    writeRuns(json, "constant_pages", plan.constantPages);
    if (plan.checkpoint)
      json.key("checkpoint").object([&] {
        writeCheckpoint(json, *plan.checkpoint);
      });
  });
}

std::string nodesJson(const Rank &rank) {
  llvm::MapVector<llvm::StringRef, size_t> texts;
  auto intern = [&](const std::string &text) {
    return texts.try_emplace(text, texts.size()).first->second;
  };
  return jsonObject([&](JsonWriter &json) {
    auto column = [&](std::string_view name, auto cell) {
      json.key(name).array(rank.nodes,
                           [&](const Node &node) { json.value(cell(node)); });
    };
    column("id", [](const Node &node) { return node.source.id; });
    column("label",
           [&](const Node &node) { return intern(node.source.label); });
    column("line", [&](const Node &node) { return intern(node.source.line); });
    for (auto [name, field] : {std::pair("op", &Node::op),
                               {"type", &Node::type},
                               {"level", &Node::level},
                               {"reason", &Node::reason}})
      column(name, [&](const Node &node) { return intern(node.*field); });
    column("times", [](const Node &node) { return node.times; });
    column("groups", [](const Node &node) { return node.groups; });
    // The distances back to the operands are small, so they compress well.
    column("operands_back", [&](const Node &node) {
      return llvm::map_range(node.operands, [&](int64_t operand) {
        return &node - &rank.nodes[operand];
      });
    });
    json.field("texts", llvm::make_first_range(texts));
  });
}

std::string printJson(const Report &report, const ShownRanks &ranks) {
  std::string text = jsonObject([&](JsonWriter &json) {
    json.key("job").raw(jobJson(report, ranks));
    json.key("ranks").array(
        ranks, [&](const Rank *rank) { json.raw(rankJson(*rank)); });
    json.key("nodes").array(
        ranks, [&](const Rank *rank) { json.raw(nodesJson(*rank)); });
  });
  return text + "\n";
}

} // namespace dagplan::report
